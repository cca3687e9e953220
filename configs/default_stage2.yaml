# The second stage of the model inside the package. It trains on from the first, default.yaml.
extends: default.yaml
model_name_or_path: runs/default/adapter
output_dir: runs/default_stage2
seed: 1

dataset_weights: [53, 18, 5.5, 9, 7, 2.7, 0.5, 0.25, 2.7, 0.8]
max_train_passages: 32
short_run_probability: 0.06
lowercase_probability: 0.05

mixed_precision: int8
learning_rate: 3.0e-4
lora_plus_ratio: 4
lr_scheduler_type: constant
warmup_ratio: 0.21
max_train_steps: 320
eval_steps: 100000 # only at the end
max_eval_samples: 80
min_common_words: 0.25
