package org.tensorloc;

import java.util.Map;
import java.util.TreeMap;

/** A scan in a model's own terms: it heard {@code radio[i]} at {@code level[i]}, in whole dB above NOT_HEARD. */
final class Heard {
    static final int NOT_HEARD = -105;
    static final int LEVELS = 1 - NOT_HEARD;

    final int[] radio;
    final int[] level;
    /** The squared levels of the APs that the model does not know. */
    final double strangeness;

    /** The readings of one radio's BSSIDs are averaged. */
    Heard(Map<String, Float> readings, Map<String, Integer> radioNamed) {
        Map<Integer, Mean> means = new TreeMap<>();
        double strangers = 0;
        for (Map.Entry<String, Float> reading : readings.entrySet()) {
            Integer known = radioNamed.get(reading.getKey());
            float dbm = reading.getValue();
            if (known == null) {
                strangers += (dbm - NOT_HEARD) * (dbm - NOT_HEARD);
                continue;
            }
            Mean mean = means.get(known);
            if (mean == null) {
                mean = new Mean();
                means.put(known, mean);
            }
            mean.sum += dbm;
            mean.count++;
        }
        strangeness = strangers;
        radio = new int[means.size()];
        level = new int[means.size()];
        int at = 0;
        for (Map.Entry<Integer, Mean> mean : means.entrySet()) {
            radio[at] = mean.getKey();
            level[at++] = mean.getValue().level();
        }
    }

    private static final class Mean {
        double sum;
        int count;

        /** Rounded half up, and never 0, since it was heard. */
        int level() {
            return (int) Math.min(Math.max(sum / count + (0.5 - NOT_HEARD), 1), LEVELS - 1);
        }
    }
}
