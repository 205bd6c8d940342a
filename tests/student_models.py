"""Small models in the styles that students write, each with the lines that record it."""

import math

import torch
from torch import nn

import explorer_core as ex

WORDS = ["<pad>", "SOS", "EOS", "le", "chat", "dort", "ici", "noir", "the", "cat", "sleeps"]
SOURCE = ["the", "cat", "sleeps", "the", "cat", "EOS"]
OUTPUT = ["le", "chat", "dort", "EOS"]
WIDTH, START = 16, 1


def ids(tokens):
    return torch.tensor([[WORDS.index(token) for token in tokens]])


def seeded(kind, *arguments, **options):
    torch.manual_seed(0)
    return kind(*arguments, **options).eval()


def forced(model, source=SOURCE, output=OUTPUT, shifted=True, attention=()):
    """Record one teacher-forced pass."""
    with ex.record(model) as run:
        run.attention(*attention)
        logits = model(ids(source), ids(["SOS", *output[:-1]] if shifted else output))
    return run.trace(source, output, logits, WORDS)


def looped(model, source=SOURCE, output=OUTPUT, attention=()):
    """Record a loop that reads the source and the output so far at every step."""
    with ex.record(model) as run:
        run.attention(*attention)
        logits = [model(ids(source), ids(["SOS", *output[:at]])) for at in range(len(output))]
    return run.trace(source, output, logits, WORDS)


class Stock(nn.Module):
    """nn.Transformer, with learned positions."""

    def __init__(self, causal=True, pads=True, batch_first=True, **options):
        super().__init__()
        self.causal, self.pads, self.batch_first = causal, pads, batch_first
        self.tokens, self.places = nn.Embedding(len(WORDS), WIDTH), nn.Embedding(20, WIDTH)
        self.transformer = nn.Transformer(WIDTH, 2, 2, 2, 24, batch_first=batch_first, **options)
        self.out = nn.Linear(WIDTH, len(WORDS))

    def embed(self, tokens):
        x = self.tokens(tokens) + self.places(torch.arange(tokens.size(1)))
        return x if self.batch_first else x.transpose(0, 1)

    def forward(self, source, read):
        mask = nn.Transformer.generate_square_subsequent_mask(read.size(1))
        padding = source == 0 if self.pads else None
        return self.out(
            self.transformer(
                self.embed(source),
                self.embed(read),
                tgt_mask=mask if self.causal else None,
                src_key_padding_mask=padding,
                memory_key_padding_mask=padding,
            )
        )


class Scaled(nn.Module):
    def __init__(self, axis):
        super().__init__()
        self.softmax = nn.Softmax(axis)

    def forward(self, Q, K, V, mask):
        scores = Q @ K.mT / math.sqrt(Q.size(-1))
        weights = self.softmax(scores if mask is None else scores.masked_fill(mask == 0, -1e9))
        return weights @ V, weights


class Heads(nn.Module):
    """Hand-written multi-head attention that returns (output, weights)."""

    def __init__(self, axis=-1):
        super().__init__()
        self.scaled = Scaled(axis)
        self.q, self.k, self.v, self.o = (nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def forward(self, x, mask=None, memory=None):
        memory = x if memory is None else memory
        Q, K, V = (
            part.unflatten(-1, (2, -1)).transpose(1, 2)
            for part in (self.q(x), self.k(memory), self.v(memory))
        )
        heads, weights = self.scaled(Q, K, V, mask)
        return self.o(heads.transpose(1, 2).flatten(2)), weights


class Block(nn.Module):
    """A pre-norm decoder layer. The placeholder hands its cross-attention only the memory."""

    def __init__(self, placeholder, axis):
        super().__init__()
        self.first, self.second, self.placeholder = Heads(), Heads(axis), placeholder
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, y, memory, causal, real):
        y = y + self.first(self.norm(y), causal)[0]
        if self.placeholder:
            return y + self.second(memory, real)[0]
        return y + self.second(self.norm(y), real, memory)[0]


class HandWritten(nn.Module):
    """A Transformer in the style of the course note."""

    def __init__(self, placeholder=False, axis=-1):
        super().__init__()
        self.tokens, self.out = nn.Embedding(len(WORDS), WIDTH), nn.Linear(WIDTH, len(WORDS))
        self.encoder = nn.ModuleList(Heads() for _ in range(2))
        self.decoder = nn.ModuleList(Block(placeholder, axis) for _ in range(2))

    def forward(self, source, read):
        x, y, real = self.tokens(source), self.tokens(read), (source != 0)[:, None, None]
        for layer in self.encoder:
            x = x + layer(x, real)[0]
        for layer in self.decoder:
            y = layer(y, x, torch.ones(read.size(1), read.size(1)).tril(), real)
        return self.out(y)


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.tokens, self.dropout = nn.Embedding(len(WORDS), WIDTH), nn.Dropout(0.1)
        self.gru = nn.GRU(WIDTH, WIDTH, batch_first=True)

    def forward(self, source):
        return self.gru(self.dropout(self.tokens(source)))


class Additive(nn.Module):
    def __init__(self, squash=torch.tanh):
        super().__init__()
        self.W, self.U, self.v = (nn.Linear(WIDTH, size) for size in (WIDTH, WIDTH, 1))
        self.squash = squash

    def forward(self, state, states):
        weights = self.v(self.squash(self.W(state) + self.U(states))).mT.softmax(-1)
        return weights @ states, weights


class TutorialDecoder(nn.Module):
    """As in PyTorch's translation tutorial: its own loop, always of ten steps."""

    def __init__(self, **options):
        super().__init__()
        self.tokens, self.attention = nn.Embedding(len(WORDS), WIDTH), Additive(**options)
        self.gru = nn.GRU(2 * WIDTH, WIDTH, batch_first=True)
        self.out = nn.Linear(WIDTH, len(WORDS))

    def forward(self, states, state):
        token, logits, maps = torch.full((1, 1), START), [], []
        for _ in range(10):
            context, weights = self.attention(state.transpose(0, 1), states)
            top, state = self.gru(torch.cat([self.tokens(token), context], -1), state)
            logits.append(self.out(top))
            maps.append(weights)
            token = logits[-1].argmax(-1)
        return torch.cat(logits, 1).log_softmax(-1), state, torch.cat(maps, 1)


def tutorial(**options):
    """Give the trace of the first six steps, and the model's own weights."""
    encoder, decoder = seeded(Encoder), seeded(TutorialDecoder, **options)
    with ex.record(encoder, decoder) as run, torch.no_grad():
        run.attention(decoder.attention)
        log_probs, _, weights = decoder(*encoder(ids(SOURCE)))
    words = [WORDS[id_] for id_ in log_probs[0, :6].argmax(-1)]
    return run.trace(SOURCE, words, log_probs, dict(enumerate(WORDS))), weights


class Dot(nn.Module):
    def forward(self, top, states):
        return (top * states).sum(-1).T.softmax(-1)[:, None]


class Luong(nn.Module):
    """Time first, packed, stacked and bidirectional. It attends after its cell."""

    def __init__(self, kind=nn.GRU, dropout=0.0):
        super().__init__()
        self.tokens, self.attention = nn.Embedding(len(WORDS), WIDTH), Dot()
        self.encoder = kind(WIDTH, WIDTH, 2, bidirectional=True, dropout=dropout)
        self.decoder = kind(WIDTH, WIDTH, 2, dropout=dropout)
        self.out = nn.Linear(2 * WIDTH, len(WORDS))

    def forward(self, source, read):
        packed = nn.utils.rnn.pack_padded_sequence(self.tokens(source.T), (source != 0).sum(1))
        both, _ = nn.utils.rnn.pad_packed_sequence(self.encoder(packed)[0])
        states, state, logits = sum(both.chunk(2, -1)), None, []
        for token in read.T:
            top, state = self.decoder(self.tokens(token[None]), state)
            context = self.attention(top, states) @ states.transpose(0, 1)
            logits.append(self.out(torch.cat([top, context], -1)))
        return torch.cat(logits)


class Plain(nn.Module):
    """No attention. The summary is the first state, and may join every token too."""

    def __init__(self, kind=nn.GRU, every_step=False, **options):
        super().__init__()
        self.tokens, self.every_step = nn.Embedding(len(WORDS), WIDTH), every_step
        width = options.get("proj_size", WIDTH)
        self.encoder = kind(WIDTH, WIDTH, batch_first=True, **options)
        self.decoder = kind(2 * WIDTH if every_step else WIDTH, WIDTH, batch_first=True, **options)
        self.out = nn.Linear(width, len(WORDS))

    def forward(self, source, read):
        states, last = self.encoder(self.tokens(source))
        y = self.tokens(read)
        y = torch.cat([y, states[:, -1:].expand_as(y)], -1) if self.every_step else y
        return self.out(self.decoder(y, hx=last)[0])


class Cells(nn.Module):
    """A cell for each direction, from a learned state, and two stacked in the decoder."""

    def __init__(self):
        super().__init__()
        self.tokens, self.out = nn.Embedding(len(WORDS), WIDTH), nn.Linear(WIDTH, len(WORDS))
        self.first = nn.Parameter(torch.randn(1, WIDTH))
        self.right, self.left, self.low, self.high = (nn.GRUCell(WIDTH, WIDTH) for _ in range(4))

    def forward(self, source, read):
        low = high = self.first
        for token, mirrored in zip(source.T, source.T.flip(0), strict=True):
            low, high = self.right(self.tokens(token), low), self.left(self.tokens(mirrored), high)
        logits = []
        for token in read.T:
            low = self.low(self.tokens(token), low)
            high = self.high(low, high)
            logits.append(self.out(high))
        return torch.cat(logits)


class OwnCell(nn.Module):
    """A hand-written cell, of which only the attention can be recorded."""

    def __init__(self):
        super().__init__()
        self.tokens, self.attention = nn.Embedding(len(WORDS), WIDTH), Additive()
        self.U, self.out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, len(WORDS))

    def forward(self, source, read):
        states, state, logits = self.tokens(source), torch.zeros(1, 1, WIDTH), []
        for token in read.T:
            state = torch.tanh(
                self.U(state) + self.tokens(token) + self.attention(state, states)[0]
            )
            logits.append(self.out(state))
        return torch.cat(logits, 1)


# One healthy trace of each style.
STYLES = {
    "stock": lambda: forced(seeded(Stock)),
    "note": lambda: forced(seeded(HandWritten), attention=[Heads]),
    "tutorial": lambda: tutorial()[0],
    "luong": lambda: forced(seeded(Luong), attention=[Dot]),
    "sutskever": lambda: forced(seeded(Plain, nn.LSTM, num_layers=2)),
    "cho": lambda: forced(seeded(Plain, every_step=True)),
    "elman": lambda: forced(seeded(Plain, nn.RNN)),
    "projected": lambda: forced(seeded(Plain, nn.LSTM, proj_size=5)),
    "cells": lambda: forced(seeded(Cells)),
    "own cell": lambda: forced(seeded(OwnCell), attention=[Additive]),
}
