extends: common.yaml
dataset: wikipedia
num_train_epochs: 3
