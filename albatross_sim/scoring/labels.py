"""The words and decimals with which scores are shown, in a terminal and on a page."""

RATES = {"trips_per_person": ("Trips per person", 2), "stay_home_share": ("Share staying home", 3)}
SCORES = {
    "energy": ("Energy score (lower is better)", 2),
    "sam_activity": ("SAM, activity", 2),
    "sam_party": ("SAM, party", 2),
    "sam_location": ("SAM, location", 2),
    "sam_mode": ("SAM, mode", 2),
    "udsam": ("UDSAM", 2),
    "mdsam": ("MDSAM", 2),
    "od_all": ("OD correlation, all", 3),
    "od_mode": ("OD correlation, by mode", 3),
    "od_day": ("OD correlation, by day", 3),
    "od_activity": ("OD correlation, by activity", 3),
    "gap_mode": ("Share gap, mode (points)", 1),
    "gap_activity": ("Share gap, activity", 1),
    "gap_departure_hour": ("Share gap, departure hour", 1),
    "gap_distance_band": ("Share gap, distance band", 1),
}
FACET_SCORES = {
    "cases": ("cases", 0),
    "alternatives": ("alts", 0),
    "variables": ("vars", 0),
    "size": ("size", 0),
    "hit_rate": ("hit rate", 3),
    "mean_probability": ("mean p", 3),
    "log_loss": ("log loss", 3),
}
