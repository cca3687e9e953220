# LSTM + Attention from random weights, at a small budget: 1,000 steps of 2,000 words. On ROCStories that is
# 36,000 stories, and about 2 CPU minutes on an AMD EPYC with AVX2. The paper trained for 10 epochs.
method: lstm-attention
max_train_steps: 1000
max_batch_tokens: 2000
num_threads: 1
mixed_precision: 'no'

max_train_passages: 20
max_passage_tokens: 64
learning_rate: 2.0e-3
dropout: 0.1

# A small dataset is overfitted well within the budget, so the best of many validations is kept.
eval_steps: 50
max_eval_samples: 200
