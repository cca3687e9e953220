# One small budget for comparing designs on a CPU, laid over a file of configs/paper.
# Every run sees the same 1,280 documents in the same shuffles.
max_train_steps: 80
per_device_train_batch_size: 16
gradient_accumulation_steps: 1

lora_rank: 16
learning_rate: 6.0e-4
lr_scheduler_type: linear
warmup_ratio: 0.05
dropout: 0

metric_for_best_model: kendall_tau
max_eval_samples: 50
checkpointing_steps: 20
