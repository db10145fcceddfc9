package org.tensorloc;

/** The few array operations that a fix is made of, in loops plain enough for a JIT compiler to vectorise. */
final class Vectors {
    private Vectors() {}

    static void addScaled(float[] sum, float scale, float[] values) {
        for (int at = 0; at < sum.length; at++) {
            sum[at] += scale * values[at];
        }
    }

    /** Scales the values in place to a sum of 1. */
    static double[] normalised(double[] values) {
        double sum = 0;
        for (double value : values) {
            sum += value;
        }
        for (int at = 0; at < values.length; at++) {
            values[at] /= sum;
        }
        return values;
    }

    /** The first of the largest. */
    static int argmax(double[] values) {
        int best = 0;
        for (int at = 1; at < values.length; at++) {
            best = values[at] > values[best] ? at : best;
        }
        return best;
    }

    /** Where the {@code count} largest of some values that are not negative stand. Of equal ones, the first. */
    static int[] largest(float[] values, int count) {
        long[] heap = new long[count]; // the smallest key on top; zeros give way to every real key
        for (int at = 0; at < values.length; at++) {
            long key = (long) Float.floatToRawIntBits(values[at]) << 32 | (Integer.MAX_VALUE - at);
            if (key > heap[0]) {
                replaceTop(heap, key);
            }
        }
        int[] places = new int[count];
        for (int at = 0; at < count; at++) {
            places[at] = Integer.MAX_VALUE - (int) heap[at];
        }
        return places;
    }

    private static void replaceTop(long[] heap, long key) {
        int hole = 0;
        for (int child = 1; child < heap.length; child = 2 * hole + 1) {
            child += child + 1 < heap.length && heap[child + 1] < heap[child] ? 1 : 0;
            if (key <= heap[child]) {
                break;
            }
            heap[hole] = heap[child];
            hole = child;
        }
        heap[hole] = key;
    }
}
