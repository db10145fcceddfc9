package org.tensorloc;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/** The envelope of a {@code .tloc} file: a header, and sections that are deflated together. */
final class Sections {
    /** The limit on a file and on its inflated body. */
    static final int MOST_BYTES = 256_000_000;

    private static final int MAGIC = 'T' | 'L' << 8 | 'O' << 16 | 'C' << 24;
    private static final int VERSION = 1;
    private static final int HEADER = 14;

    private final ByteBuffer body;

    Sections(InputStream file) throws IOException {
        ByteBuffer header = littleEndian(upTo(HEADER, file));
        if (header.remaining() < 4 || header.getInt() != MAGIC) {
            throw new BadModelException("not a tensorloc model");
        }
        if (header.limit() < HEADER) {
            throw new BadModelException("the model is cut short");
        }
        int version = header.getChar();
        if (version > VERSION) {
            throw new BadModelException(
                    "the model has format " + version + ", from a newer tensorloc; upgrade to open it");
        }
        long length = header.getInt() & 0xFFFFFFFFL;
        byte[] deflated = upTo((int) Math.min(length + 1, MOST_BYTES), file);
        if (deflated.length < length) {
            throw new BadModelException(
                    "the model is cut short, at " + (HEADER + deflated.length) + " of " + (HEADER + length) + " bytes");
        }
        CRC32 checksum = new CRC32();
        checksum.update(deflated);
        if (version < 1 || deflated.length > length || (int) checksum.getValue() != header.getInt()) {
            throw new BadModelException("the model was altered or damaged, as its checksum does not match");
        }
        body = littleEndian(inflated(deflated));
    }

    ByteBuffer next() {
        return littleEndian(take(body, body.getInt()));
    }

    /** The count comes from the file, so it is checked before any memory is taken. */
    static byte[] take(ByteBuffer from, long count) {
        byte[] taken = new byte[checked(count, from.remaining())];
        from.get(taken);
        return taken;
    }

    static int[] take(IntBuffer from, int count) {
        int[] taken = new int[checked(count, from.remaining())];
        from.get(taken);
        return taken;
    }

    static int checked(long count, int remaining) {
        if (count < 0 || count > remaining) {
            throw new BufferUnderflowException();
        }
        return (int) count;
    }

    private static byte[] inflated(byte[] deflated) throws BadModelException {
        Inflater inflater = new Inflater(true);
        try {
            return upTo(MOST_BYTES, new InflaterInputStream(new ByteArrayInputStream(deflated), inflater));
        } catch (IOException error) {
            throw BadModelException.malformed(error.getMessage());
        } finally {
            inflater.end();
        }
    }

    private static byte[] upTo(int limit, InputStream stream) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        byte[] block = new byte[1 << 14];
        while (content.size() < limit) {
            int count = stream.read(block, 0, Math.min(block.length, limit - content.size()));
            if (count < 0) {
                break;
            }
            content.write(block, 0, count);
        }
        return content.toByteArray();
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
