# The third stage of the model inside the package. The pointer becomes a mixture of heads.
extends: default_stage2.yaml
model_name_or_path: runs/default_stage2/adapter
output_dir: runs/default_stage3
seed: 2

pointer_type: ensemble
head_combination: probabilities

learning_rate: 2.8e-4
lr_scheduler_type: linear
warmup_ratio: 0.01
max_train_steps: 1940
