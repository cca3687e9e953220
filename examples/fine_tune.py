"""Fine-tune a saved orderer with `transformers.Trainer`. It needs nothing from this package.

passage-order export base
python examples/fine_tune.py base train.jsonl tuned
"""

import sys

from datasets import load_dataset
from transformers import AutoModel, AutoTokenizer, Trainer, TrainingArguments

source, documents, target = sys.argv[1:]
model = AutoModel.from_pretrained(source, trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=True)
rows = load_dataset("json", data_files=documents, split="train")  # `passages`, in their true order

# The collator shuffles and tokenises, so the Trainer must leave it the text.
arguments = TrainingArguments(target, num_train_epochs=1, remove_unused_columns=False, save_strategy="no")
trainer = Trainer(model, arguments, model.collator(tokenizer), train_dataset=rows, processing_class=tokenizer)
trainer.train()
trainer.save_model()
