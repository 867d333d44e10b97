"""Code lists, written by label."""


def code_list(**codes_by_label: str) -> dict[str, str]:
    """The label of each code. A label's codes are given as one text, with spaces between them."""
    return {code: label for label, codes in codes_by_label.items() for code in codes.split()}
