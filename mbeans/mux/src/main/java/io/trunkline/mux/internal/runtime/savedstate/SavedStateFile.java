package io.trunkline.mux.internal.runtime.savedstate;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.mux.internal.runtime.spool.SpoolFile;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StoredForms;
import io.trunkline.mux.spi.SavedStateHeader;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jgroups.util.ByteArray;

/**
 * A file of a service's state directory: a header, {@code BatchRecords}, the application's snapshot if the holdings have
 * one, and a checksum of it all.
 *
 * <p>Numbers are big-endian. The header is {@code TLSTATE} and a line feed, the version (4 bytes), the domain, group and
 * service id as {@code writeUTF} writes them, and the time in milliseconds since 1970 (8). The holdings follow, after their
 * length (4). The snapshot is what {@code getState} wrote, and ends before the last 4 bytes, which are the CRC-32C.
 */
final class SavedStateFile implements AutoCloseable {
    final SavedStateHeader header;
    final StateHoldings holdings;
    final long spoolBytes;
    private final SpoolFile file;
    private final long spoolOffset;

    /** Reads the whole file once, to check it. */
    SavedStateFile(Path path) throws IOException {
        long size = Files.size(path) - Integer.BYTES;
        header = SavedStateHeader.read(path);
        file = new SpoolFile(path, size);
        try (var trailer = new RandomAccessFile(path.toFile(), "r")) {
            var checked = new CheckedInputStream(file.input(0), new CRC32C());
            checked.transferTo(OutputStream.nullOutputStream());
            trailer.seek(size);
            if (trailer.readInt() != (int) checked.getChecksum().getValue()) {
                throw new IOException("it is damaged: its checksum does not match");
            }
            trailer.seek(0);
            SavedStateHeader.read(trailer);
            byte[] encoded = new byte[trailer.readInt()];
            trailer.readFully(encoded);
            holdings = StoredForms.decodeHoldings(new ByteArray(encoded));
            spoolOffset = trailer.getFilePointer();
            var records = new DataInputStream(file.input(spoolOffset));
            long bytes = Integer.BYTES;
            for (int length = records.readInt(); length > 0; length = records.readInt()) {
                records.skipNBytes(length);
                bytes += Integer.BYTES + length;
            }
            spoolBytes = bytes;
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** @param body writes the batch records, then the snapshot */
    static void write(Path path, SavedStateHeader header, StateHoldings holdings, DurableFiles.Content body)
            throws IOException {
        DurableFiles.write(path, target -> {
            var checksum = new CRC32C();
            var out =
                    new DataOutputStream(
                            new BufferedOutputStream(new CheckedOutputStream(target, checksum), 64 << 10)) {
                        /** An application may close the stream that it writes its state to. */
                        @Override
                        public void close() {}
                    };
            header.writeTo(out);
            ByteArray encoded = StoredForms.encode(holdings);
            out.writeInt(encoded.getLength());
            out.write(encoded.getArray(), encoded.getOffset(), encoded.getLength());
            body.writeTo(out);
            out.flush();
            new DataOutputStream(target).writeInt((int) checksum.getValue());
        });
    }

    InputStream batches() {
        return file.input(spoolOffset);
    }

    InputStream snapshot() {
        return file.input(spoolOffset + spoolBytes);
    }

    @Override
    public void close() {
        file.close();
    }
}
