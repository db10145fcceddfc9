package org.tensorloc;

import java.nio.FloatBuffer;
import java.util.Arrays;

/**
 * Scores a scan against map cells, with the same weights for every radio and every cell.
 *
 * <p>The table's channels, summed over the radios and as logarithms, feed three 1 x 1 convolutions, which also see
 * the sums at the best-matching cells. Activations are held as units x cells.
 */
final class Network {
    final Table table;
    final int channels, width, narrower;

    private final float[][] first, context, second;
    private final float[] direct, firstBias, secondBias, last;

    /** Each cell's probability, and the features of the best matches. */
    static final class Scores {
        final double[] probability;
        final float[] best;

        Scores(double[] probability, float[] best) {
            this.probability = probability;
            this.best = best;
        }
    }

    Network(FloatBuffer weights, int channels, int width, int narrower) {
        this.channels = channels;
        this.width = width;
        this.narrower = narrower;
        table = new Table(matrix(weights, Table.KNOT_PAIRS, channels));
        direct = matrix(weights, 1, channels)[0];
        first = matrix(weights, channels, width);
        context = matrix(weights, channels, width);
        firstBias = matrix(weights, 1, width)[0];
        second = matrix(weights, width, narrower);
        secondBias = matrix(weights, 1, narrower)[0];
        last = matrix(weights, 1, narrower)[0];
    }

    /** From the channels' sums, as cells x channels. */
    Scores score(float[][] sums, float[] logPrior) {
        float[][] features = new float[channels][sums.length];
        float[] logits = logPrior.clone();
        for (int channel = 0; channel < channels; channel++) {
            for (int cell = 0; cell < sums.length; cell++) {
                features[channel][cell] = (float) Math.log(Math.max(sums[cell][channel], 0) + 0.1f);
            }
            Vectors.addScaled(logits, direct[channel], features[channel]);
        }

        double[] attention = softmax(logits);
        float[] best = new float[channels], bias = firstBias.clone();
        for (int channel = 0; channel < channels; channel++) {
            double mean = 0;
            for (int cell = 0; cell < sums.length; cell++) {
                mean += attention[cell] * features[channel][cell];
            }
            best[channel] = (float) mean;
            Vectors.addScaled(bias, best[channel], context[channel]);
        }

        float[][] hidden = rectified(rectified(features, first, bias), second, secondBias);
        for (int unit = 0; unit < narrower; unit++) {
            Vectors.addScaled(logits, last[unit], hidden[unit]);
        }
        return new Scores(softmax(logits), best);
    }

    private static float[][] rectified(float[][] inputs, float[][] weights, float[] bias) {
        float[][] outputs = new float[bias.length][inputs[0].length];
        for (int unit = 0; unit < bias.length; unit++) {
            float[] output = outputs[unit];
            Arrays.fill(output, bias[unit]);
            for (int input = 0; input < inputs.length; input++) {
                Vectors.addScaled(output, weights[input][unit], inputs[input]);
            }
            for (int cell = 0; cell < output.length; cell++) {
                output[cell] = Math.max(output[cell], 0);
            }
        }
        return outputs;
    }

    private static double[] softmax(float[] logits) {
        float top = Float.NEGATIVE_INFINITY;
        for (float logit : logits) {
            top = Math.max(top, logit);
        }
        double[] odds = new double[logits.length];
        for (int cell = 0; cell < logits.length; cell++) {
            odds[cell] = Math.exp(Math.max(logits[cell] - top, -40));
        }
        return Vectors.normalised(odds);
    }

    private static float[][] matrix(FloatBuffer weights, int rows, int columns) {
        Sections.checked((long) rows * columns, weights.remaining());
        float[][] matrix = new float[rows][columns];
        for (float[] row : matrix) {
            weights.get(row);
        }
        return matrix;
    }
}
