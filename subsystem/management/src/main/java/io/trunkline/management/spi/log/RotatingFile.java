package io.trunkline.management.spi.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.files.PrivateFiles;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A private log file that rotates by size. After a full disk or a lack of file descriptors it goes on by itself, whereas
 * the log manager's own handler stays closed for good if one rotation fails.
 */
public final class RotatingFile implements Closeable {
    private final Path file;
    private final long mostBytes;
    private final int oldFiles;

    /** A stream, since an interrupt of any thread that logs would close a channel. */
    private volatile @Nullable FileOutputStream out;

    private long bytes;
    private boolean failed;

    public RotatingFile(Path file, long mostBytes, int oldFiles) throws IOException {
        this.file = file;
        this.mostBytes = mostBytes;
        this.oldFiles = oldFiles;
        open();
    }

    private FileOutputStream open() throws IOException {
        PrivateFiles.directory(Objects.requireNonNull(file.toAbsolutePath().getParent()));
        PrivateFiles.open(file).close();
        bytes = Files.size(file);
        var opened = new FileOutputStream(file.toFile(), true);
        out = opened;
        return opened;
    }

    /** Takes whole lines. */
    public synchronized void append(String lines) throws IOException {
        if (out != null && bytes > mostBytes) {
            close();
            rotate();
        }
        FileOutputStream current = out != null ? out : open();
        // A write that failed may have left half a line.
        boolean torn = failed && file.toFile().length() > bytes;
        byte[] encoded = (torn ? "\n" + lines : lines).getBytes(UTF_8);
        failed = true;
        current.write(encoded);
        failed = false;
        bytes = torn ? file.toFile().length() : bytes + encoded.length;
    }

    private void rotate() {
        try {
            for (int number = oldFiles; number > 0; number--) {
                Path newer = number == 1 ? file : old(number - 1);
                if (Files.exists(newer)) {
                    Files.move(newer, old(number), StandardCopyOption.ATOMIC_MOVE);
                }
            }
        } catch (IOException e) {
            // A file that is too long is better than a lost line, and the next line tries again.
        }
    }

    private Path old(int number) {
        return file.resolveSibling(file.getFileName() + "." + number);
    }

    /** For the last line of a process. It takes no heap and no lock. */
    public void appendLast(byte[] line, int length) throws IOException {
        FileOutputStream current = out;
        if (current != null) {
            current.write(line, 0, length);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        FileOutputStream current = out;
        out = null;
        if (current != null) {
            current.close();
        }
    }
}
