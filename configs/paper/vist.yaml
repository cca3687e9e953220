extends: common.yaml
dataset: vist
num_train_epochs: 6
