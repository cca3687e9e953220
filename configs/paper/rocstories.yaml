extends: common.yaml
dataset: rocstories
num_train_epochs: 4
