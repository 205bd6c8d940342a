"""Solutions to the programming lab, as source for its notebook, and each usual mistake in them."""

SOLUTIONS = {
    "gru_step": """
def gru_step(x, h, p):
    r = torch.sigmoid(F.linear(x, p.W_r, p.b_r) + F.linear(h, p.U_r))
    z = torch.sigmoid(F.linear(x, p.W_z, p.b_z) + F.linear(h, p.U_z))
    candidate = torch.tanh(F.linear(x, p.W, p.b) + F.linear(r * h, p.U))
    return r, z, candidate, torch.lerp(h, candidate, z)
""",
    "additive_attention": """
def additive_attention(s, h, p):
    query = F.linear(s, p.W, p.b).unsqueeze(1)
    scores = torch.einsum("bja,a->bj", torch.tanh(query + F.linear(h, p.U)), p.v)
    weights = F.softmax(scores, dim=1)
    return weights, torch.einsum("bj,bjw->bw", weights, h)
""",
    "cross_attention": """
def cross_attention(y, memory, p, heads):
    d = y.size(-1) // heads
    split = lambda x: x.unflatten(-1, (heads, d)).transpose(1, 2)
    Q = split(F.linear(y, p.W_Q))
    K = split(F.linear(memory, p.W_K))
    V = split(F.linear(memory, p.W_V))
    weights = F.softmax(Q @ K.transpose(2, 3) / math.sqrt(d), dim=-1)
    joined = torch.cat((weights @ V).unbind(1), dim=-1)
    return weights, F.linear(joined, p.W_O)
""",
    "causal_mask": """
def causal_mask(length):
    query, key = torch.arange(length)[:, None], torch.arange(length)
    return torch.where(key > query, -math.inf, 0.0)
""",
    "sequence_loss": """
def sequence_loss(decoder, target, pad):
    read, predicted = target[:, :-1], target[:, 1:]
    logits = decoder(read)
    return F.cross_entropy(logits.transpose(1, 2), predicted, ignore_index=pad)
""",
}

_EACH = 'ignore_index=pad, reduction="none")'
# Exercise -> the mistake's name -> a pattern in the solution, and what takes its place.
MISTAKES = {
    "gru_step": {
        "z the other way round": (r"lerp\(h, candidate", "lerp(candidate, h"),
        "reset after U": (r"F.linear\(r \* h,", "r * F.linear(h,"),
        "reset unused": (r"r \* h", "h"),
        "biases missing": (r", p\.b\w*", ""),
        "U transposed": (r"(p\.U\w*)", r"\1.T"),
        "sigmoid for tanh": ("tanh", "sigmoid"),
    },
    "additive_attention": {
        "softmax over the wrong axis": ("dim=1", "dim=0"),
        "softmax missing": (r"F.softmax.*", "scores"),
        "tanh missing": ("torch.tanh", ""),
        "query ignored": (r"linear\(s,", "linear(0 * s,"),
        "bias missing": (", p.b", ""),
        "mean for sum": (r"weights, h\)", "weights, h) / h.size(1)"),
    },
    "cross_attention": {
        "√d missing": (r" / math.sqrt\(d\)", ""),
        "√width for √d": (r"sqrt\(d\)", "sqrt(y.size(-1))"),
        "d for √d": (r"math.sqrt\(d\)", "d"),
        "softmax over the wrong axis": (r"\(d\), dim=-1", "(d), dim=-2"),
        "softmax over the heads": (r"\(d\), dim=-1", "(d), dim=1"),
        "keys taken from the decoder": ("memory, p.W_K", "y, p.W_K"),
        "values taken from the decoder": ("memory, p.W_V", "y, p.W_V"),
        "queries taken from the encoder": ("y, p.W_Q", "memory, p.W_Q"),
        "heads split without a transpose": ("x.unflatten.*", "x.view(len(x), heads, -1, d)"),
        "heads joined without a transpose": ("torch.cat.*", "(weights @ V).reshape(y.shape)"),
        "W_O missing": (r"F.linear\(joined, p.W_O\)", "joined"),
        "weights transposed": (r"(p\.W_\w)", r"\1.T"),
    },
    "causal_mask": {
        "off by one, too strict": ("key > query", "key >= query"),
        "off by one, too loose": ("key > query", "key > query + 1"),
        "the past hidden": ("key > query", "key < query"),
        "inverted": ("key > query", "key <= query"),
        "nothing hidden": ("-math.inf", "0.0"),
        "ones for -inf": ("torch.where.*", "key > query"),
        "ones for allowed": ("torch.where.*", "torch.ones(length, length).tril()"),
        "0 times -inf": ("torch.where.*", "(key > query) * -math.inf"),
    },
    "sequence_loss": {
        "target not shifted": (r"target\[:, :-1\], target\[:, 1:\]", "target, target"),
        "shifted the wrong way": ("read, predicted =", "predicted, read ="),
        "padding counted": (", ignore_index=pad", ""),
        "divided by all positions": (r"ignore_index=pad\)", f"{_EACH}.mean()"),
        "sum for mean": (r"ignore_index=pad\)", f"{_EACH}.sum()"),
        "mean of each row's mean": (
            r"ignore_index=pad\)",
            f"{_EACH}.sum(1).div((predicted != pad).sum(1)).mean()",
        ),
        "softmax twice": (r"decoder\(read\)", "decoder(read).softmax(-1)"),
    },
}
