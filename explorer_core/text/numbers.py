"""Numbers as the pages and the commands print them."""


def percent(share: float) -> str:
    """Whole percents, except that nothing short of all reads 100%, and nothing above none 0%."""
    if 0.995 <= share < 1 - 1e-6:
        return ">99%"
    if 1e-6 < share <= 0.005:
        return "<1%"
    return f"{share:z.0%}".replace("-", "−")


def out_of_100(score: float) -> str:
    """One decimal, or two where one would make a perfect score of an imperfect one."""
    return f"{min(score, 99.99):.2f}" if 99.9 < score < 100 else f"{score:.1f}"


def signed(value: float, digits: int = 2) -> str:
    text = f"{value:+z.{digits}f}"
    return text.replace("-", "−") if float(text) else text[1:]


def time_left(seconds: float, share: float) -> str:
    """A sentence on work that did ``share`` in ``seconds``. Empty while that says little."""
    if seconds < 5 or share <= 0 or (minutes := seconds * (1 - share) / share / 60) < 1.5:
        return ""
    left = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    return f"About {left} are left."
