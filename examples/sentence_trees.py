"""A network that takes the shape of each sentence's parse tree, and learns whether the sentence is true.

It is tested on deeper trees than any that it was trained on.
"""

import random

from levada import mx
from levada.mx import autograd, gluon, nd
from levada.mx.gluon import nn

random.seed(0)
mx.random.seed(0)
FACTS = {"snow is white": True, "fire is hot": True, "cats bark": False, "ice is warm": False}


def sentence(depth):
    """A tree, such as ("and", "cats bark", ("not", "fire is hot")), and whether it is true."""
    if depth == 0 or random.random() < 0.2:
        return random.choice(list(FACTS.items()))
    word = random.choice(["not", "and", "or"])
    parts, truths = zip(*(sentence(depth - 1) for _ in range(1 if word == "not" else 2)), strict=True)
    return (word, *parts), {"not": not truths[0], "and": all(truths), "or": any(truths)}[word]


class TreeNet(nn.Block):
    def __init__(self, width=16):
        super().__init__()
        self.facts, self.verdict = nn.Embedding(len(FACTS), width), nn.Dense(2)
        self.words = {word: nn.Dense(width, "tanh") for word in ("not", "and", "or")}
        for block in self.words.values():
            self.register_child(block)

    def meaning(self, tree):
        if isinstance(tree, str):
            return self.facts(nd.array([list(FACTS).index(tree)])).tanh()
        return self.words[tree[0]](nd.concat(*map(self.meaning, tree[1:])))

    def forward(self, tree):
        return self.verdict(self.meaning(tree))


net, loss = TreeNet(), gluon.loss.SoftmaxCrossEntropyLoss()
net.initialize(mx.init.Xavier())
trainer = gluon.Trainer(net.collect_params(), "adam", {"learning_rate": 0.02})
for _ in range(200):
    trees, truths = zip(*(sentence(random.randint(1, 2)) for _ in range(8)), strict=True)
    with autograd.record():
        losses = loss(nd.concat(*map(net, trees), dim=0), nd.array(truths))
    losses.backward()
    trainer.step(len(trees), ignore_stale_grad=True)  # A batch need not use every word.

right = [net(tree).argmax(axis=1).asscalar() == truth for tree, truth in (sentence(3) for _ in range(200))]
print(f"test accuracy: {sum(right) / len(right):.3f}")
