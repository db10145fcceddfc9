package org.tensorloc;

/**
 * How much of a scan's spread is noise that changes from scan to scan. Filtering removes only that part: where single
 * fixes already form a smooth line, their error is the map's, and smoothing them further would only add lag.
 */
final class Roughness {
    private static final double FIRST = 0.7, RATE = 0.2, LEAST_NOISE = 0.1;

    private Fix before, last;
    private double lastGap, lastSpread, mean = FIRST;

    Roughness(Fix first) {
        last = first;
    }

    /** From how far each fix lies off the line between its neighbours, given the next one. */
    double share(Fix next, double spread, double gap) {
        if (before != null) {
            double along = lastGap / (lastGap + gap);
            double x = before.x + along * (next.x - before.x), y = before.y + along * (next.y - before.y);
            mean += RATE * (Math.min(Math.hypot(x - last.x, y - last.y) / lastSpread, 2) - mean);
        }
        before = last;
        last = next;
        lastGap = gap;
        lastSpread = spread;
        return Math.min(LEAST_NOISE + mean, 1);
    }
}
