"""What a pixel can be marked as."""

from enum import IntFlag


class Label(IntFlag):
    """Independent bit flags, one byte a pixel: a lash on a lid is both."""

    LID = 1
    LASH = 2
    GLINT = 4
    OTHER = 8
    EXTRA_IRIS = 16  # iris that lies outside the ring
    LID_ERASED = 32  # a hole rubbed in a lid curve


OCCLUDERS = (Label.LID, Label.LASH, Label.GLINT, Label.OTHER)
ANY_OCCLUDER = Label.LID | Label.LASH | Label.GLINT | Label.OTHER
MAX_OWN_CLASSES = 32  # on one frame; each may take a byte for every pixel while it is edited
MAX_NAME_LENGTH = 60  # of a project's own class or tag


def label_name(label: Label) -> str:
    return str(label.name).lower().replace("_", " ")


def label_names(occluders: Label) -> list[str]:
    return [label_name(label) for label in OCCLUDERS if label in occluders]
