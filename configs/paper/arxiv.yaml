extends: common.yaml
dataset: arxiv
num_train_epochs: 4
