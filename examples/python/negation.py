"""What did a sentiment model learn about negation?

    pip install transformers torch
    python examples/python/negation.py [--device cuda] [--max-queries N] [--out negation.svg]

The model is distilbert-base-uncased-finetuned-sst-2-english, by Hugging Face, under Apache-2.0. The first
run downloads its 270 MB. Accepting means that it calls a text positive.
"""

import argparse

import nerode
from transformers import AutoModelForSequenceClassification, AutoTokenizer

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = ["good", "bad", "not", "very", "but"]
PHRASES = [
    "not good",
    "not bad",
    "not not good",
    "not not bad",
    "not very bad",
    "good but bad",
    "bad but good",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--max-queries", type=int, default=3000)
    parser.add_argument("--max-length", type=int, default=5)
    parser.add_argument("--max-states", type=int, default=6)
    parser.add_argument("--out", help="a file for the automaton, such as negation.svg")
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = nerode.Model(
        AutoModelForSequenceClassification.from_pretrained(NAME).to(args.device),
        alphabet=WORDS,
        vocab=tokenizer.get_vocab(),
        start_id=tokenizer.cls_token_id,
        end_id=tokenizer.sep_token_id,
    )
    limits = {name: getattr(args, name) for name in ("max_length", "max_queries", "max_states")}
    result = nerode.extract(model, out=args.out, **limits)
    print(result)

    print("\nP(positive)  automaton  text")
    for phrase, probability in zip(PHRASES, nerode.score(model, PHRASES), strict=True):
        print(f"{probability:11.3f}  {'positive' if result.dfa.accepts(phrase) else 'negative':9}  {phrase}")


if __name__ == "__main__":
    main()
