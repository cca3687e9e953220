# The set-up of Calizzano, Ostendorff and Rehm (2021). Each dataset's file extends this one.
# --pointer_type picks simple, deep or ensemble.
model_name_or_path: facebook/bart-base
decoder_input: tokens
data_root: data

lora_rank: 0
learning_rate: 1.0e-5
dropout: 0.1
# The paper names no schedule.
lr_scheduler_type: constant
warmup_ratio: 0

# 32 documents a step in one process. The token budget is too large to end a batch first.
per_device_train_batch_size: 8
gradient_accumulation_steps: 4
max_batch_tokens: 1000000

# Validate every epoch and stop once the loss stops falling, or at the paper's number of epochs.
metric_for_best_model: loss
early_stopping_patience: 1
checkpointing_steps: 1000
