# The large model inside the package. docs/large-model.md has the commands and the results.
model_name_or_path: facebook/bart-large-mnli
output_dir: runs/large

dataset: [rocstories, vist, arxiv, nips, wikipedia, wikipedia_sentences, news_sentences, news]
dataset_weights: [52, 17, 16, 4, 4, 2.5, 3.5, 0.8]
max_train_passages: 32
max_train_passage_tokens: 64

frozen_layers: encoder
decoder_layers: 0
lora_rank: 2
dropout: 0.25
min_common_words: 0.25

mixed_precision: int8
learning_rate: 4.0e-4
weight_decay: 0.1
max_batch_tokens: 4000
max_train_steps: 1400
eval_steps: 100000 # only at the end
