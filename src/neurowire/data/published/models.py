"""The pretrained models, each pinned to one revision of its files."""

from dataclasses import dataclass
from typing import NamedTuple

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"


class PinnedFile(NamedTuple):
    name: str
    size: int  # bytes
    sha256: str


@dataclass(frozen=True)
class PublishedModel:
    name: str
    title: str
    repository: str  # on huggingface.co
    revision: str
    files: tuple[PinnedFile, ...]
    licence: str = "Apache 2.0"
    most_tokens: int = 0  # in one text, for a model that reads text

    @property
    def prefix(self) -> str:
        """Begins the origin of each of its blocks."""
        return f"{self.name}/"

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def size_text(self) -> str:
        return f"{self.size / 1e6:.0f} MB"

    @property
    def file_names(self) -> str:
        return " and ".join(file.name for file in self.files)

    @property
    def offer(self) -> str:
        return (
            f"{self.title} ({self.repository}, {self.licence}) is a download of {self.size_text} from huggingface.co."
        )


RESNET = PublishedModel(
    "resnet18",
    "ResNet-18",
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    (PinnedFile(WEIGHTS, 46_807_446, "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"),),
)
DINOV2 = PublishedModel(
    "dinov2",
    "DINOv2",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    (PinnedFile(WEIGHTS, 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),),
)
MINILM = PublishedModel(
    "minilm",
    "MiniLM",
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    (
        PinnedFile(WEIGHTS, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
        PinnedFile(TOKENIZER, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    ),
    most_tokens=256,  # it has positions for 512, but its authors cut texts here
)
GPT2 = PublishedModel(
    "distilgpt2",
    "DistilGPT2",
    "distilbert/distilgpt2",
    "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    (
        PinnedFile(WEIGHTS, 352_824_413, "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b"),
        PinnedFile(TOKENIZER, 1_355_256, "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6"),
    ),
    most_tokens=1_024,
)
MODELS = {model.name: model for model in (RESNET, DINOV2, MINILM, GPT2)}


def model_of(origin: str) -> PublishedModel | None:
    """The one that a block's origin, or the name of one of its arrays, belongs to."""
    name, slash, _ = origin.partition("/")
    return MODELS.get(name) if slash else None
