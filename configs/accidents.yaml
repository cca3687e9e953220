# The default model, fine-tuned on the Accidents reports for about 60,000 tokens. benchmarks/coherence.py runs it.
model_name_or_path: default
mixed_precision: int8  # for x86 CPUs; elsewhere give --mixed_precision auto

num_train_epochs: 2
max_batch_tokens: 700
max_train_passage_tokens: 64
learning_rate: 4.0e-4

# The weights kept are those of the epoch that orders the held-out training documents best.
metric_for_best_model: kendall_tau
