extends: common.yaml
dataset: cnn_dailymail
num_train_epochs: 4
