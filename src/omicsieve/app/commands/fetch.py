"""`omicsieve fetch`: fill a mirror."""

from pathlib import Path

from omicsieve.app.config.load import load_config
from omicsieve.data.download.fetch import fill_mirror
from omicsieve.data.read.input_file import InputFile


def main(config: Path, folder: Path) -> None:
    settings = load_config(config)
    downloads = settings.paper.at(settings.scale).downloads() if settings.paper else []
    for study in settings.studies.values():
        downloads += [one for one in study.all_inputs() if not isinstance(one, InputFile)]
        if study.matches_names or study.cohorts:
            downloads += [
                one for part in (study, *study.parts) for one in part.genes.mirror_downloads()
            ]
    files = fill_mirror(downloads, folder)
    print(f"{folder} holds {len(files)} files. Set OMICSIEVE_MIRROR to it where the study runs.")
