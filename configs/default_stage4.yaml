# The fourth stage of the model inside the package. Its weights are then averaged with the third's.
extends: default_stage3.yaml
model_name_or_path: runs/default_stage3/adapter
output_dir: runs/default_stage4
seed: 3

learning_rate: 2.3e-4
lr_scheduler_type: constant
max_train_steps: 2100
