# The sixth stage of the model inside the package. It learns the large model's probabilities on the small datasets.
extends: default_stage5.yaml
model_name_or_path: runs/default_mean2
output_dir: runs/default_stage6
seed: 5

dataset_weights: [61, 17, 3, 9, 4, 2, 0.4, 0.15, 2, 0.6]
teacher: large
teacher_weights: [0.8, 0.8, 0, 0.8, 0, 0, 0, 0, 0.8, 0]
word_dropout: 0.1
short_run_probability: 0.03

learning_rate: 2.5e-4
warmup_ratio: 0.03
max_train_steps: 1350 # of two processes
