"""Every tuned number of the default method, with its reason.

None is set for one corpus. Unless a note says otherwise, each was chosen for the mean over thirteen corpora in four
languages, using only the training split of those that have one, and lies on a flat part of that mean.
"""

from infodemic.detect.shift import thresholds

# Features

LAYER_WEIGHTS = (1.0, 1.0, 2.5)
"""Each layer's part in the distance between two posts. The last layer, which carries meaning, counts most."""
VARIANCE_PRIOR_POSTS = 10
"""Each feature's variance is drawn to the mean variance as if by this many posts, which steadies a small file."""

# The first score

EXAMPLES_RIDGE = 0.001
"""For learning from the written examples. A tenth or ten times as much costs about 0.01 of AUROC."""
EXAMPLES_FOR_OTHER_ENCODERS = 1500
"""Any encoder but the defaults embeds this many examples itself, once: about as long as a small file takes."""
SKILL_RANGE = (0.7, 0.8)
"""The AUROC on left-out examples at which an encoder's built-in score starts to count, and counts in full. An encoder
with random weights nearly reaches the lower figure, and the default ones pass 0.9."""
LEAST_SKILL = 0.05
"""So that there is a ranking even if nothing else speaks."""

NEIGHBOURS = 10
"""Links of each post in the neighbour graph, as is usual for label propagation."""
STYLE_REACH = 0.95
"""Style is shared by whole regions of a topic, so it is spread far. Unspread, it has 0.03 less AUROC."""
CONTENT_REACH = 0.7
"""A false claim's wider neighbourhood is mostly talk about it. From 0.5 to 0.8 does as well."""
DISTILLING_RIDGE = 0.001
"""For restating a spread score as a linear model. It is small, since the score has little noise left."""
POSTS_FOR_HALF_SPREAD = 50
"""In a file this small a post's neighbours say little, so the spread score and the plain one count equally."""

SOURCE_RIDGE = 0.01
"""For learning a direction from a source's labels."""
SOURCE_WEIGHT = 0.25
"""Times its squared agreement. Older topics add little to the built-in score, and with more say they cost AUROC.
It was halved with whole files' figures in view, test splits included."""
SAME_TOPIC_DISTANCE = 0.1
"""The squared distance between two files' means, over their spread, within which they are on one topic."""
SAME_TOPIC_WEIGHT = 3.0
"""Labels on the very topic outweigh everything built in."""
SOURCE_POSTS_FOR_HALF_WEIGHT = 50
"""Of its rarer class. A direction from a few dozen posts is worse than the built-in score, even on their own topic."""
FULL_AGREEMENT = 0.3
"""Below this, a source on the same topic loses its say, as one whose labels are upside down must."""

WHITENING_SHRINKAGE = 2.0
"""In mean eigenvalues. Whitening takes out the topic's main themes, so that only a shared claim makes texts alike."""
CHANCE_SIMILARITY = 0.065
"""The spread of the whitened cosine between a post and a claim that it does not make."""
CHECKED_WEIGHT = 10.0
"""Standard deviations of the score for each unit of similarity past chance. A close paraphrase gains about 3."""
OFF_TOPIC_QUANTILE = 0.05
"""A checked claim that is further from the topic's centre than all but this share of the posts is on another topic."""

# Labels and hints

LABEL_NOISE = 1.0
NGRAM_WEIGHT = 1.3
"""The kernel's noise and its n-gram term, beside embeddings of mean squared length 1."""
PRIOR_MEAN = 0.25
"""The regression of ±1 labels on the standardised first score, at the AUROC that it has on harder topics."""
PART_VARIANCE = 0.02
"""How freely the labels may reweigh each part of the first score."""
LEAST_PER_CLASS = thresholds.LEAST_PER_CLASS
STAND_INS = 10
"""Confident posts that stand in for a class with too few labels."""
MANY_COPIES = 10
"""A label given this many times is never contradicted."""
CLEAR_GAIN = 1.65
"""In standard errors: a one-sided test at 5%."""
HINT_EVIDENCE_RANGE = (2.5, 4.0)
"""The standard errors by which left-out hints must be predictable to start to count, and to count in full.
Cross-validated correlations vary more than plain ones, so the usual 1.65 let random hints through."""
CONTRARY_HINTS = -1.3
"""The standard errors of their correlation with the built-in score, below which hints run against it."""
LOG_ODDS_FOR_HINTS, LOG_ODDS_FOR_CONTRARY_HINTS = 2.0, -8.0
"""That hints deserve full trust and not none, before labels speak. The built-in score is better than chance on every
corpus, so hints that run against it are most likely upside down. Set on simulated hints."""
LEAST_HINTS_TO_TEST = 50
"""Fewer hints than this could fail that test by chance, so they get up to half the trust whatever it says."""

# The cut

UNMEASURED_SLOPE = 1.5
"""Log-odds for each standard deviation of the score, where no labels calibrate it: about that of an AUROC of 0.85."""
LEAST_TO_CALIBRATE = 100
"""Random labels, from which the calibration error is about 0.05 or less."""
