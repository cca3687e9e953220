# The fifth stage of the model inside the package. The small datasets are nearly learnt by heart, so it leaves
# words out, and draws more from Wikipedia, most of which is still unseen.
extends: default_stage4.yaml
model_name_or_path: runs/default_mean
output_dir: runs/default_stage5
seed: 4

dataset_weights: [44, 18, 6, 8, 10.5, 9, 1.8, 0.4, 2.2, 0.6]
word_dropout: 0.15

learning_rate: 1.5e-4
lr_scheduler_type: linear
max_train_steps: 1500
