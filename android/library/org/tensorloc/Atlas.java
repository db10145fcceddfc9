package org.tensorloc;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A site's sheets. They are decoded when first needed, so one fix costs the same on any site. */
final class Atlas {
    private static final long MOST_DECODED_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 4, 1 << 28);

    final Sheet[] sheets;

    private final Network network;
    /** The least recently used first. */
    private final Map<List<Sheet>, Region> decoded = new LinkedHashMap<>(16, 0.75f, true);
    private long decodedBytes;

    Atlas(Sheet[] sheets, Network network) {
        this.sheets = sheets;
        this.network = network;
    }

    /** The region around the sheet whose peaks explain most of the scan. */
    Region regionOf(Heard heard) {
        double[] explained = new double[sheets.length];
        for (int sheet = 0; sheet < sheets.length; sheet++) {
            for (int at = 0; at < heard.radio.length; at++) {
                int shared = Math.min(sheets[sheet].peaks[heard.radio[at]] & 0xFF, heard.level[at]);
                explained[sheet] += shared * shared;
            }
        }
        List<Sheet> neighbours = new ArrayList<>();
        for (int neighbour : sheets[Vectors.argmax(explained)].neighbours) {
            neighbours.add(sheets[neighbour]);
        }
        return region(neighbours);
    }

    private synchronized Region region(List<Sheet> neighbours) {
        Region region = decoded.get(neighbours);
        if (region == null) {
            Iterator<Region> oldest = decoded.values().iterator();
            while (decodedBytes > MOST_DECODED_BYTES) {
                decodedBytes -= oldest.next().bytes;
                oldest.remove();
            }
            region = new Region(neighbours, network);
            decoded.put(neighbours, region);
            decodedBytes += region.bytes;
        }
        return region;
    }
}
