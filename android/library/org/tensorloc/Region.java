package org.tensorloc;

import java.util.List;

/** Neighbouring sheets, decoded and side by side, and the few hundred of their cells that a scan could come from. */
final class Region {
    static final int SHORTLIST = 192;
    /** Whole numbers, so that sums of their products are exact and every platform shortlists the same cells. */
    private static final float[] STRENGTH = new float[Heard.LEVELS];

    static {
        for (int level = 0; level < Heard.LEVELS; level++) {
            STRENGTH[level] = (float) Math.floor(level * Math.sqrt(level) / 4);
        }
    }

    final int cells;
    /** About how much memory the region takes. */
    final long bytes;

    private final Sheet first;
    private final Table table;
    /** Metres from the first sheet's origin. */
    private final float[] x, y;
    private final int[] floor, loudness;
    private final float[] logPrior, norm;
    /** Radios x cells. The radios that are nowhere in the region share one row of zeros. */
    private final byte[][] levels;
    private final float[][] strength;
    /** The channels' sums for a scan that hears nothing, as cells x channels. Hearing a radio amends them. */
    private final float[][] silentSums;

    Region(List<Sheet> sheets, Network network) {
        first = sheets.get(0);
        table = network.table;
        int count = 0;
        for (Sheet sheet : sheets) {
            count += sheet.cells;
        }
        cells = count;
        x = new float[cells];
        y = new float[cells];
        floor = new int[cells];
        loudness = new int[cells];
        logPrior = new float[cells];
        norm = new float[cells];
        silentSums = new float[cells][network.channels];
        levels = new byte[first.peaks.length][];
        strength = new float[levels.length][];

        byte[] unheard = new byte[cells];
        long present = 0;
        for (int radio = 0; radio < levels.length; radio++) {
            levels[radio] = holds(sheets, radio) ? new byte[cells] : unheard;
        }
        int start = 0;
        for (Sheet sheet : sheets) {
            sheet.decode(levels, start);
            place(sheet, start);
            start += sheet.cells;
        }
        for (int radio = 0; radio < levels.length; radio++) {
            if (levels[radio] != unheard) {
                tally(radio);
                present++;
            }
        }
        for (int cell = 0; cell < cells; cell++) {
            // The small ramp breaks ties between cells that hear the same.
            norm[cell] = (float) Math.sqrt(norm[cell]) + ((cell * 389 & 1023) + 1024) / 8192f;
        }
        bytes = cells * (5 * present + 4 * network.channels + 40);
    }

    /** The cells most like the scan. */
    int[] shortlist(Heard heard) {
        float[] likeness = new float[cells];
        float squares = 0;
        for (int at = 0; at < heard.radio.length; at++) {
            float own = STRENGTH[heard.level[at]];
            squares += own * own;
            if (strength[heard.radio[at]] != null) {
                Vectors.addScaled(likeness, own, strength[heard.radio[at]]);
            }
        }
        float ownNorm = (float) Math.sqrt(squares);
        for (int cell = 0; cell < cells; cell++) {
            float scale = norm[cell] + ownNorm;
            likeness[cell] /= scale * scale;
        }
        return Vectors.largest(likeness, Math.min(SHORTLIST, cells));
    }

    /** The channels' sums over all radios, as shortlisted cells x channels. */
    float[][] sums(Heard heard, int[] shortlist) {
        float[][] sums = new float[shortlist.length][];
        for (int at = 0; at < sums.length; at++) {
            sums[at] = silentSums[shortlist[at]].clone();
        }
        for (int reading = 0; reading < heard.radio.length; reading++) {
            float[][] gain = table.gain[heard.level[reading]];
            byte[] mapped = levels[heard.radio[reading]];
            for (int at = 0; at < sums.length; at++) {
                Vectors.addScaled(sums[at], 1, gain[mapped[shortlist[at]]]);
            }
        }
        return sums;
    }

    float[] logPrior(int[] shortlist) {
        float[] picked = new float[shortlist.length];
        for (int at = 0; at < picked.length; at++) {
            picked[at] = logPrior[shortlist[at]];
        }
        return picked;
    }

    Posterior posterior(int[] shortlist, double[] probability, double cellSide) {
        Posterior posterior = new Posterior(shortlist.length, cellSide);
        for (int at = 0; at < shortlist.length; at++) {
            int cell = shortlist[at];
            posterior.add(first.x + x[cell], first.y + y[cell], floor[cell], probability[at]);
        }
        return posterior;
    }

    int level(int radio, int cell) {
        return levels[radio][cell];
    }

    /** The squared levels of all radios at a cell. */
    int loudness(int cell) {
        return loudness[cell];
    }

    private static boolean holds(List<Sheet> sheets, int radio) {
        for (Sheet sheet : sheets) {
            if (sheet.peaks[radio] != 0) {
                return true;
            }
        }
        return false;
    }

    private void place(Sheet sheet, int cell) {
        for (int at = 0; at < sheet.support.length; at++) {
            if (sheet.support[at] != 0) {
                x[cell] = (float) (at % sheet.columns * sheet.cell + sheet.x - first.x);
                y[cell] = (float) (at / sheet.columns * sheet.cell + sheet.y - first.y);
                floor[cell] = sheet.floor;
                logPrior[cell++] = ((sheet.support[at] & 0xFF) - Sheet.FULL_SUPPORT) / 3f;
            }
        }
    }

    /** Adds a radio to the strengths and to each cell's sums. */
    private void tally(int radio) {
        float[] own = strength[radio] = new float[cells];
        for (int cell = 0; cell < cells; cell++) {
            int level = levels[radio][cell];
            if (level != 0) {
                own[cell] = STRENGTH[level];
                loudness[cell] += level * level;
                norm[cell] += own[cell] * own[cell];
                Vectors.addScaled(silentSums[cell], 1, table.silent[level]);
            }
        }
    }
}
