# The first stage of the model inside the package. docs/default-model.md has the commands and the results.
model_name_or_path: facebook/bart-base
output_dir: runs/default

# Folders inside --data_root, and each one's share of the documents drawn.
dataset:
  [rocstories, vist, nips, arxiv, wikipedia, wikipedia_sentences, wikipedia_sections, wikipedia_articles, news_sentences, news]
dataset_weights: [44, 13, 7, 7, 13, 6, 2.5, 1.5, 4, 2]
max_train_passages: 16
max_train_passage_tokens: 64
lowercase_probability: 0.1

decoder_input: passages
pointer_type: simple
lora_rank: 16
learning_rate: 6.0e-4
warmup_ratio: 0.02
max_batch_tokens: 1200
max_train_steps: 2400

checkpointing_steps: 20
max_eval_samples: 20
