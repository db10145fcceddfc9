package org.tensorloc;

/** A weighted Gaussian over position and velocity. Both axes share the covariance {@code [[pp, pv], [pv, vv]]}. */
final class Belief {
    private static final double KEEPS_HEADING = 15; // seconds
    private static final double SPEED_VARIANCE = 0.75; // (m/s)^2 along each axis
    private static final double DRIFT = 0.05; // m^2 a second, of someone who stands

    double weight, x, y, vx, vy, pp, pv, vv;

    /** From one scan alone. */
    static Belief at(Posterior scan, double[] probability, double blur, double weight) {
        Belief belief = new Belief();
        belief.weight = weight;
        for (int at = 0; at < probability.length; at++) {
            belief.x += probability[at] * scan.x[at];
            belief.y += probability[at] * scan.y[at];
        }
        for (int at = 0; at < probability.length; at++) {
            double dx = scan.x[at] - belief.x, dy = scan.y[at] - belief.y;
            belief.pp += probability[at] * (dx * dx + dy * dy) / 2;
        }
        belief.pp += blur;
        belief.vv = SPEED_VARIANCE;
        return belief;
    }

    /** Several beliefs as one, with the same mean and covariance. */
    static Belief merged(Belief... parts) {
        Belief whole = new Belief();
        for (Belief part : parts) {
            whole.weight += part.weight;
        }
        for (Belief part : parts) {
            double share = part.weight / whole.weight;
            whole.x += share * part.x;
            whole.y += share * part.y;
            whole.vx += share * part.vx;
            whole.vy += share * part.vy;
        }
        for (Belief part : parts) {
            double share = part.weight / whole.weight;
            double dx = part.x - whole.x, dy = part.y - whole.y, dvx = part.vx - whole.vx, dvy = part.vy - whole.vy;
            whole.pp += share * (part.pp + (dx * dx + dy * dy) / 2);
            whole.pv += share * (part.pv + (dx * dvx + dy * dvy) / 2);
            whole.vv += share * (part.vv + (dvx * dvx + dvy * dvy) / 2);
        }
        return whole;
    }

    /** The forecast if the phone stands for {@code gap} seconds. It may then set off in any direction. */
    Belief standing(double gap, double chance) {
        Belief ahead = new Belief();
        ahead.weight = weight * chance;
        ahead.x = x;
        ahead.y = y;
        ahead.pp = pp + DRIFT * gap;
        ahead.vv = SPEED_VARIANCE;
        return ahead;
    }

    /** The forecast if it walks. A walker's velocity is an Ornstein-Uhlenbeck process. */
    Belief walking(double gap, double chance) {
        double kept = Math.exp(-gap / KEEPS_HEADING), reach = KEEPS_HEADING * (1 - kept);
        double wander = 2 * KEEPS_HEADING * (gap - reach) - reach * reach;
        Belief ahead = new Belief();
        ahead.weight = weight * chance;
        ahead.x = x + reach * vx;
        ahead.y = y + reach * vy;
        ahead.vx = kept * vx;
        ahead.vy = kept * vy;
        ahead.pp = pp + reach * (2 * pv + reach * vv) + SPEED_VARIANCE * wander;
        ahead.pv = kept * (pv + reach * vv) + SPEED_VARIANCE * reach * (1 - kept);
        ahead.vv = kept * kept * vv + SPEED_VARIANCE * (1 - kept * kept);
        return ahead;
    }

    /**
     * Kalman's update of this forecast, averaged over the cells that it may have met and the chance that the scan is
     * wild. Each of those outcomes is added to {@code outcomes}. Weights are left unnormalised.
     */
    void meet(Posterior scan, double[] probability, double blur, double wildChance, Posterior outcomes) {
        double variance = pp + blur, positionGain = pp / variance, velocityGain = pv / variance;
        double met = 0, shiftX = 0, shiftY = 0, squares = 0;
        for (int at = 0; at < probability.length; at++) {
            double dx = scan.x[at] - x, dy = scan.y[at] - y, squared = dx * dx + dy * dy;
            double meets = Math.exp(Math.max(squared / (-2 * variance), -40)) * probability[at] * weight / variance;
            outcomes.add(x + positionGain * dx, y + positionGain * dy, 0, meets);
            met += meets;
            shiftX += meets * dx;
            shiftY += meets * dy;
            squares += meets * squared;
        }
        outcomes.add(x, y, 0, weight * wildChance);

        weight = met + weight * wildChance;
        shiftX /= weight;
        shiftY /= weight;
        double scatter = (squares / 2 - met * variance) / weight - (shiftX * shiftX + shiftY * shiftY) / 2;
        x += positionGain * shiftX;
        y += positionGain * shiftY;
        vx += velocityGain * shiftX;
        vy += velocityGain * shiftY;
        pp += positionGain * positionGain * scatter;
        pv += positionGain * velocityGain * scatter;
        vv += velocityGain * velocityGain * scatter;
    }
}
