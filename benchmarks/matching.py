"""Each matcher's error rates, how they grow with dilation, and how well each strategy chooses."""

import numpy as np

from benchmarks.real import chosen_sets, collection_of
from iris_core import Collection, all_distances, evaluate
from iris_core.methods.matching.matchers import MATCHERS

FMR = 1e-4
DILATION_BANDS = ((0, 0.05), (0.05, 0.15), (0.15, 1))  # the difference of a pair's pupil ratios


def by_dilation(collection: Collection) -> str:
    images, distances = all_distances(collection)
    eyes = np.array([collection.settings.manifest[image] for image in images])
    measures = [collection.analysis(collection.frames[image]).measures for image in images]
    ratios = np.array([own.dilation / 100 if own else np.nan for own in measures])
    first, second = np.triu_indices(len(images), 1)
    pairs, genuine = np.nan_to_num(distances[first, second], nan=1), eyes[first] == eyes[second]
    threshold, change = np.quantile(pairs[~genuine], FMR, method="lower"), np.abs(ratios[first] - ratios[second])
    bands = {(low, high): pairs[genuine & (change >= low) & (change < high)] for low, high in DILATION_BANDS}
    return "; ".join(
        f"{band}: {(own >= threshold).mean():.2%} of {len(own)}" for band, own in bands.items() if len(own)
    )


def measure(name: str, collection: Collection) -> None:
    for matcher in MATCHERS:
        collection.configure(matcher=matcher)
        figures = evaluate(collection).figures
        low, high = figures["eer_interval"]
        print(
            f"{name}, {matcher}: {figures['images']} images, {figures['failed_to_enrol']} without a template; "
            f"EER {figures['eer']:.3%} ({low:.3%} to {high:.3%}), FNMR {figures['fnmr_at_fmr'][f'{FMR:g}']:.3%}, "
            f"d′ {figures['d_prime']:.2f}; contradictions {figures['contradictions']}"
        )
        print("  FNMR by change of dilation:", by_dilation(collection))
        for strategy, own in figures["choose_then_probe"].items():
            if own["eer"] is not None and not np.isnan(own["fnmr_at_fmr"][f"{FMR:g}"]):
                rate, (low, high) = own["fnmr_at_fmr"][f"{FMR:g}"], own["fnmr_intervals"][f"{FMR:g}"]
                print(f"  {strategy}: FNMR {rate:.2%} ({low:.2%} to {high:.2%}), d′ {own['d_prime']:.2f}")


def main() -> None:
    for name, members in chosen_sets(__doc__).items():
        with collection_of(members) as collection:
            measure(name, collection)


if __name__ == "__main__":
    main()
