import numpy as np
import pytest
from numpy.testing import assert_allclose

from evomark.preprocessing import SpectrumPreprocessor

MZ = np.linspace(1000, 3000, 4001)


def peaks(mz):
    return 40 * np.exp(-0.5 * ((mz - 1500) / 1.5) ** 2) + 20 * np.exp(
        -0.5 * ((mz - 2200) / 1.5) ** 2
    )


def test_grid_baseline_and_gain_make_no_difference():
    other = np.linspace(900, 3100, 20_000)[::-1]
    spectra = [(MZ, peaks(MZ) + 5), (other, 7 * (peaks(other) + 90 * np.exp(-other / 800)))]
    preprocessor = SpectrumPreprocessor(mz_range=(1200, 2800), normalize="max")
    table = preprocessor.fit_transform(spectra)
    assert_allclose(table, np.tile(peaks(preprocessor.mz_) / 40, (2, 1)), atol=0.01)
    assert preprocessor.get_feature_names_out()[[0, -1]].tolist() == ["mz_1200", "mz_2800"]


def test_a_coarse_grid_keeps_the_area_of_narrow_peaks():
    table = SpectrumPreprocessor(MZ, n_points=50, baseline=None, normalize=None).fit_transform(
        [peaks(MZ)]
    )
    assert table.sum() * 40 == pytest.approx(np.trapezoid(peaks(MZ), MZ))
    assert SpectrumPreprocessor(MZ).fit_transform([peaks(MZ) + 3]).mean() == pytest.approx(
        1, abs=0.01
    )


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([(MZ, MZ), ([], [])], {}, "row 1 is empty"),
        ([(MZ, MZ[1:])], {}, "one m/z for each"),
        ([(MZ, MZ * np.nan)], {}, "row 0 has NaN"),
        ([MZ, MZ[1:]], {}, "need their m/z"),
        ([(MZ, MZ)], {"mz_range": (1, 2)}, "cover m/z 1000 to 3000"),
        ([(MZ, MZ)], {"baseline": "wavelet"}, "method of pybaselines"),
    ],
)
def test_bad_input_is_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        SpectrumPreprocessor(**options).fit_transform(X)


def test_a_spectrum_that_misses_part_of_the_grid_is_refused():
    with pytest.raises(ValueError, match="row 0 covers m/z 1000 to 2000"):
        SpectrumPreprocessor().fit([(MZ, MZ)]).transform([(MZ[:2001], MZ[:2001])])
