# B-TSort with LoRA on BERT, at a small budget: 150 steps of 400 tokens. On ROCStories that is 2,500 pairs,
# and about 5 CPU minutes on an AMD EPYC with AVX2. The paper fine-tuned all of BERT, on every pair.
method: b-tsort
model_name_or_path: google-bert/bert-base-uncased
max_train_steps: 150
max_batch_tokens: 400
num_threads: 1
mixed_precision: int8  # for x86 CPUs; elsewhere give --mixed_precision auto

max_passage_tokens: 48
lora_rank: 16
learning_rate: 5.0e-4
lora_plus_ratio: 6

# Validation reads every pair of a document, so it is short, and comes only at the end.
eval_steps: 150
max_eval_samples: 5
checkpointing_steps: 50
