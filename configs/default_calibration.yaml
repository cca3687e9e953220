# Fits the confidence of the model inside the package. At a rate of 0, the one step changes no weight.
model_name_or_path: runs/default_mean3
output_dir: runs/default_calibration
dataset: [rocstories, vist, arxiv, news_sentences, news]

mixed_precision: int8
learning_rate: 0
max_train_steps: 1
# No max_eval_samples: on a hundred documents a dataset, luck moves the confidence by several points.
