"""The facets' numbers, in the order in which a day meets them. `catalogue` has their names."""

(
    USUAL_RULE,
    USUAL_BAND,
    FIXED_SELECTION,
    FIXED_LINK,
    FIXED_RULE,
    FIXED_BAND,
    FIXED_START,
    FIXED_GAP,
    FIXED_DURATION,
    WORK_MODE,
    SELECTION,
    CHAINING,
    START_TIME,
    PARTY,
    DURATION,
    OTHER_MODE,
    LOCATION_RULE,
    LOCATION_BAND,
    TRIP_MODE,
    FIXED_PARTY,
) = range(20)

# The member's day is complete; and so are all the household's.
DONE, FINISHED = 20, 21

# What a facet returns in place of the next one when it ends a stage of the day.
END_OF_SKELETON, NEXT_WORK_TOUR, NEXT_TRIP, NEXT_FIXED_STOP = range(22, 26)

# Why replay had to leave an episode out.
LOSSES = (
    "a fixed activity does not fit its opening hours or travel time",
    "a flexible activity does not fit its opening hours, travel time or vehicle",
)
FIXED_LOST, FLEXIBLE_LOST = range(2)
