package org.tensorloc;

import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the sections of a {@code .tloc} file, which docs/model-file.md specifies. */
final class ModelFile {
    private static final String HEX = "0123456789abcdef";

    private ModelFile() {}

    static Model read(InputStream file) throws IOException {
        try {
            return model(new Sections(file));
        } catch (BufferUnderflowException error) {
            throw BadModelException.malformed("a section is too short");
        } catch (OutOfMemoryError error) {
            throw new BadModelException("the model is too large for this device's memory");
        }
    }

    private static Model model(Sections sections) throws BadModelException {
        String summary = new String(sections.next().array(), StandardCharsets.UTF_8);
        List<Floor> floors = floors(texts(sections.next()));
        List<String> aps = macs(sections.next());
        aps.addAll(texts(sections.next()));
        IntBuffer radioSteps = sections.next().asIntBuffer();
        double[] geo = doubles(sections.next());
        FloatBuffer radius = singles(sections.next());
        IntBuffer widths = sections.next().asIntBuffer();
        int radios = widths.get(), channels = widths.get(), width = widths.get(), narrower = widths.get();
        agree(radios > 0 && channels > 0 && width > 0 && narrower > 0 && radius.remaining() == channels + 2);
        agree(radioSteps.remaining() == aps.size() && (geo.length == 0 || geo.length == 12));
        FloatBuffer weights = halves(sections.next());
        Network network = new Network(weights, channels, width, narrower);
        agree(!weights.hasRemaining());
        Atlas atlas = new Atlas(sheets(sections, radios, floors.size()), network);
        GeoTransform transform = geo.length == 0 ? null : new GeoTransform(geo);
        Map<String, Integer> radioNamed = radioNamed(aps, radioSteps, radios);
        return new Model(radioNamed, floors, atlas, network, radius.array(), transform, summary);
    }

    private static Sheet[] sheets(Sections sections, int radios, int floors) throws BadModelException {
        DoubleBuffer frames = DoubleBuffer.wrap(doubles(sections.next()));
        IntBuffer layout = sections.next().asIntBuffer();
        ByteBuffer supports = sections.next(), peaks = sections.next();
        Runs corrections = new Runs(sections.next(), sections.next());
        Sheet[] sheets = new Sheet[frames.remaining() / 3];
        for (int at = 0; at < sheets.length; at++) {
            sheets[at] = new Sheet(frames, layout, supports, peaks, radios, corrections);
            agree(0 <= sheets[at].floor && sheets[at].floor < floors);
            for (int neighbour : sheets[at].neighbours) {
                agree(0 <= neighbour && neighbour < sheets.length);
            }
        }
        agree(sheets.length > 0 && !frames.hasRemaining() && !peaks.hasRemaining());
        return sheets;
    }

    private static Map<String, Integer> radioNamed(List<String> aps, IntBuffer steps, int radios) {
        Map<String, Integer> named = new LinkedHashMap<>();
        long radio = 0;
        for (String ap : aps) {
            radio = (radio + (steps.get() & 0xFFFFFFFFL)) % radios;
            named.put(ap, (int) radio);
        }
        return named;
    }

    private static List<Floor> floors(List<String> labels) throws BadModelException {
        agree(labels.size() % 2 == 0);
        List<Floor> floors = new ArrayList<>();
        for (int at = 0; at < labels.size(); at += 2) {
            floors.add(new Floor(labels.get(at), labels.get(at + 1)));
        }
        return floors;
    }

    private static List<String> macs(ByteBuffer section) {
        List<String> macs = new ArrayList<>();
        while (section.hasRemaining()) {
            StringBuilder mac = new StringBuilder();
            for (byte part : Sections.take(section, 6)) {
                mac.append(':').append(HEX.charAt(part >> 4 & 15)).append(HEX.charAt(part & 15));
            }
            macs.add(mac.substring(1));
        }
        return macs;
    }

    /** Each text ends with the byte 0xFF, which never occurs in UTF-8. */
    private static List<String> texts(ByteBuffer section) {
        List<String> texts = new ArrayList<>();
        byte[] bytes = section.array();
        for (int start = 0, end = 0; end < bytes.length; end++) {
            if (bytes[end] == (byte) 0xFF) {
                texts.add(new String(bytes, start, end - start, StandardCharsets.UTF_8));
                start = end + 1;
            }
        }
        return texts;
    }

    private static double[] doubles(ByteBuffer section) throws BadModelException {
        double[] numbers = new double[section.remaining() / 8];
        for (int at = 0; at < numbers.length; at++) {
            numbers[at] = finite(section.getDouble());
        }
        return numbers;
    }

    private static FloatBuffer singles(ByteBuffer section) throws BadModelException {
        float[] numbers = new float[section.remaining() / 4];
        for (int at = 0; at < numbers.length; at++) {
            numbers[at] = (float) finite(section.getFloat());
        }
        return FloatBuffer.wrap(numbers);
    }

    private static FloatBuffer halves(ByteBuffer section) throws BadModelException {
        float[] numbers = new float[section.remaining() / 2];
        for (int at = 0; at < numbers.length; at++) {
            int half = section.getChar(), exponent = half >> 10 & 31, fraction = half & 1023;
            agree(exponent < 31);
            float size = exponent == 0 ? Math.scalb(fraction, -24) : Math.scalb(1024 + fraction, exponent - 25);
            numbers[at] = half < 0x8000 ? size : -size;
        }
        return FloatBuffer.wrap(numbers);
    }

    private static double finite(double number) throws BadModelException {
        agree(Math.abs(number) <= Double.MAX_VALUE);
        return number;
    }

    private static void agree(boolean condition) throws BadModelException {
        if (!condition) {
            throw BadModelException.malformed("its parts do not agree");
        }
    }
}
