package org.tensorloc;

/**
 * Telling that a scan was not taken on the map. A reading weighs the square of its level, and the map explains it up
 * to the level that it expects at the scan's likeliest cell.
 */
final class Refusal {
    /** What a faint scan may leave unexplained, as the map stores faint levels coarsely. */
    private static final int SLACK = 350;
    private static final int ONE_FAINT_AP = 550;
    private static final int PLENTY = 6000;

    private Refusal() {}

    static boolean isElsewhere(Heard heard, Region region, int likeliestCell) {
        double explained = 0, known = 0;
        for (int at = 0; at < heard.radio.length; at++) {
            int level = heard.level[at], shared = Math.min(level, region.level(heard.radio[at], likeliestCell));
            explained += shared * shared;
            known += level * level;
        }
        // Strangers raise the bar only so far: a good match on the known APs stands, whatever else is heard.
        double share = Math.min(0.4 * known, known / 10 + region.loudness(likeliestCell) / 5.0);
        double goodMatch = Math.min(share + ONE_FAINT_AP, PLENTY);
        return explained < Math.min(known / 3 + 1.5 * heard.strangeness - SLACK, goodMatch);
    }
}
