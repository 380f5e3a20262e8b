"""Every tuned value of the tracker, by stage. Each ends with where it came from:

sim    chosen on the simulated tuning identities (the accuracy suite with `--first 100`)
real   chosen with the real recordings in view as well
body   from the size and speed of people
stat   a quantile or a ratio of a distribution
cost   from the time budget
"""

# Search
SEARCH_EVERY_S = 0.16  # cost
SEARCH_IMAGE_EVERY_S = 1.0  # by YuNet, while someone is tracked already; cost
RETRY_AFTER_S = 1.0  # at a place that the detector doubts, and where nothing was found; cost
LEAST_PROPOSAL_SCORE = 0.2  # of the detector, from 0 to 1; sim
DETECTOR_WEIGHT = 2.5  # on its logit, which its focal loss keeps small; sim
ON_A_BODY_LOGIT = 5.0  # against a head below another, which is likelier a hand or a knee; sim

# Keyframes
KEYFRAME_EVERY_S = 0.18  # at the longest; cost
LEADING_SHARE = 0.65  # of the information on the orientation, that lets a source follow; sim
FIRM_FIT_RAD = 0.023  # with a wider sigma, ICP alone slides off the head; sim
KEPT_FIT = 0.9  # of the keyframe's, while ICP follows; sim
MOST_NOVELTY = 0.08  # of a view, from which the surface has little left to learn; sim
LEAST_CORRELATION = 0.94  # of a face with its template; sim
TEMPLATE_WEIGHT = 0.2  # neighbouring points of a face err together; sim

# Network
AIM_LATTICE_M = 0.008  # well within the errors of aim that it was trained on; sim
WELL_AIMED_M = 0.03  # further from the crop's centre, a head is cropped again; sim
HOPELESS_LOGIT = -4.0  # a crop that reads lower gets no second look; sim
BLOB_FROM_RAD = 0.075  # the expected error from which the blob network joins in; sim
BLOB_SHARE = 0.75  # of the answer, which it has from twice that error on; sim
MEAN_ERROR_TO_SIGMA = 1.35  # between a normal distribution's 1.25 and a Laplace one's 1.41; stat
SENSOR_BIAS_SIGMAS = 1.5  # its further error on a sensor that it has not seen; real
MOST_SENSOR_BIAS_RAD = 0.06  # beyond this, the heavy tail holds that error; real
UNSURE_TURN_RAD = 0.144  # a wider sigma has heavy tails, and speaks against a head; sim
REVERSIBLE = 0.25  # with a forward axis so much short of 1, either way is as likely; sim
MOST_DOUBT = 0.7  # logits that an unsure orientation costs, since distant faces are blobs; real
VOTE_WEIGHT = 0.04  # the fourteen keypoints err together, like one; sim
VOTE_WEIGHT_ALONE = 10.0  # for the method pnp, which leaves the regressed pose no say; stat

# ICP
DEPTH_EDGE_M = 0.02  # neighbouring readings further apart are an edge; sim
LEAST_FACING = 0.28  # the cosine of the steepest view that counts; sim
OUTLIER_CHI2 = 6.0  # the squared sigmas at which a reading starts to count less; sim
INDEPENDENT_NOISE_M = 0.00022  # over the noise, the share of points whose errors are new; sim
FEATURELESS_NOISE_M = 0.0046  # sim
CONVERGED_RAD = 0.0015  # cost
USELESS_ICP_RAD = 0.4  # the sigma of a fit that is not worth its time, at 1 m; sim

# Colour
FACE_MARGIN = 1.35  # the window's width over the face's; real
FACE_AIM_ERROR = 0.12  # as a share of the window; with more, a face is cropped again; real
FACE_TURN_RAD = 0.045  # the sigma of the mesh's yaw and pitch; real
FACE_ASIDE_RAD = 1.05  # turned so far from the camera, that is doubled; sim
FACE_MISFIT_M = 0.005  # and so it is where the points are so far from the generic face; sim
FACE_SATURATION_RAD = 2.1  # the mesh reads a turn too short by (its reading / this)²; real
FACE_SIZE_SIGMA = 0.08  # between people, with the mesh's own error; body
FACE_DEPTH_M = 0.005  # from the surface to the mean of the mesh's points; body
LEAST_RELIEF_M = 0.012  # by which a face stands out, and a picture does not; real
LEAST_DEPTH_SHARE = 0.4  # of a face, to give its range; sim
WHOLE_DEPTH_SHARE = 0.85  # sim
MOST_FACE_LOGIT = 14.0  # the evidence of a clear face, enough to confirm a head; real
IMAGE_DELAY_S = 0.04  # the sigma of the age of an image with no stamp: about one frame; stat
FACE_EVERY_S = 0.05  # where the depth is unsure, and the face cannot be followed; cost
KNOWN_FACE_EVERY_S = 1.0  # where the depth is sure, and the face has been learned; cost
LANDMARK_SIGMA_M = 0.002  # of YuNet's landmarks; sim
LANDMARK_BIAS_RAD = 0.13  # of the pose from them; sim
LANDMARK_RANGE_STEP = 0.012  # the sigma of a face's approach in one frame, over its range; sim

# Gate
GATE_CHI2 = 14.0  # 97% of a chi-squared with six degrees of freedom; stat
FASTEST_TURN_RAD_S = 12.0  # body
MISREAD_TURN_RAD = 0.6  # beyond that speed; sim
SURE_TURN_RAD = 0.07  # a measurement with a smaller sigma is never doubted; sim
DOUBT_LASTS_S = 0.5  # sim
AMBIGUITY_FADES_S = 5.0  # unless a sure measurement ends it; sim

# Filter
AT_REST_NOISE = 0.0015  # process noise in rad/√s; sim
SMOOTH_NOISE = 0.65  # in rad/s/√s; sim
ABRUPT_NOISE = 6.0  # in rad/s/√s; sim
MODE_SWITCH_HZ = 0.15  # from one model to each other; sim
WHITE_SHARE = 0.5  # of a measurement's variance, that is new in each frame; sim
LEVER_M = 0.15  # a head shifts this far for each radian that it turns; body
USUAL_TURN_RAD_S = 1.8  # the sigma of a head's rate, where that is unknown; body
ERRORS_LAST_S = 0.3  # a sensor errs alike for about ten frames; real
MOTION_HOLDS_S = 0.15  # for so long a head goes on as it was going; body

# Learn
NEW_VIEW_RAD = 0.035  # sim
VIEWS_A_FIT = 4  # of the shape's modes; cost
REMEMBERED_VIEWS = 40  # sim
SURFACE_SIGMA_M = 0.001  # by which real faces differ from simulated ones; real
ASTRAY_RAD = 0.2  # a surface this far from the other sources was learned on a wrong pose; sim
OTHERS_MISFIT = 1.1  # a surface that fits so much worse than the generic one is another's; sim

# Score and association
DETECTED_LOGIT = 0.0  # a frame with less evidence gives no pose; stat
CLUTTER_LOGIT = 5.0  # the evidence that the likeliest things other than heads give; sim
KEEP_LOGIT = 1.0  # the evidence below which a confirmed head's score falls; real
LOOKING_UP = 0.55  # the sine of an upward look that costs a newcomer one logit; real
BLURRED_FROM_M = 2.0  # further off, a newcomer needs more evidence, and nearer less; real
CONFIRM_SCORE = 3.4  # at which a track is reported; it never has more than twice this; real
ONE_HEAD_M = 0.14  # no two centres are nearer each other; body
WALKING_M_S = 1.5  # body
FARTHEST_RETURN_M = 1.0  # from where a person was lost; body
CLEARLY_NEARER_M = 0.15  # than the primary head, to take its place; body
SITTING_DOWN_S = 3.0  # someone from elsewhere who stays less long has only leant in; body

# Report
LEVEL_SIGMA_RAD = 0.02  # of a true head frame, about where the face suggests; sim
RANGE_BIAS_M = 0.005  # of a sensor at 1 m; sim
