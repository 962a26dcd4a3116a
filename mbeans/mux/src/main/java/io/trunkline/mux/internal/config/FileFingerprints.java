package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/** What the files of one load held when they were read. Content is compared, since a quick edit can keep the time. */
final class FileFingerprints {
    private static final long UNREADABLE = -1;

    private final Map<Path, Long> files = new HashMap<>();

    /** Reads a file and remembers it, even if it cannot be read: it may come back. */
    byte[] read(Path file) {
        files.put(file, UNREADABLE);
        byte[] bytes = XmlReader.bytesOf(file);
        files.put(file, of(bytes));
        return bytes;
    }

    Map<Path, Long> asRead() {
        return Map.copyOf(files);
    }

    Map<Path, Long> now() {
        Map<Path, Long> current = new HashMap<>();
        files.keySet().forEach(file -> current.put(file, of(file)));
        return current;
    }

    private static long of(Path file) {
        try {
            return of(XmlReader.bytesOf(file));
        } catch (XmlException e) {
            return UNREADABLE;
        }
    }

    private static long of(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return (long) bytes.length << Integer.SIZE | checksum.getValue();
    }
}
