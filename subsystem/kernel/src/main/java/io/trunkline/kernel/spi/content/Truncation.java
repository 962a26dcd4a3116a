package io.trunkline.kernel.spi.content;

import io.trunkline.base.spi.text.TextDecoder;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;

/** Tells a file that stops short, and may still be on its way, from one that is whole but wrong. */
public final class Truncation {
    private static final int END_SIGNATURE = 0x06054b50;
    private static final int ZIP64_LOCATOR_SIGNATURE = 0x07064b50;
    private static final int ZIP64_LOCATOR_BYTES = 20;
    private static final int ZIP64_END_BYTES = 56;
    private static final int END_BYTES = 22;
    private static final int MAX_COMMENT_BYTES = 0xffff;
    private static final Pattern ROOT_END = Pattern.compile("</(\\w+:)?(server|service)\\s*>");

    private Truncation() {}

    /** Whether more bytes could make good a deployment that cannot be read as it is. */
    public static boolean looksUnfinished(Path file) {
        try {
            if (Files.isDirectory(file)) {
                return isUnfinishedFolder(file.toRealPath());
            }
            if (!Files.isRegularFile(file)) {
                return false;
            }
            boolean archive = DeploymentContent.isArchive(file.toString());
            byte[] head;
            try (InputStream in = Files.newInputStream(file)) {
                head = in.readNBytes(archive ? 2 : XmlReader.MAX_BYTES);
            }
            // The file may end inside a character, and only its markup matters here.
            String text = new String(head, TextDecoder.markedCharset(head).orElse(StandardCharsets.UTF_8));
            if (archive) {
                return "PK".startsWith(text) && !hasZipEnd(file);
            }
            return head.length < XmlReader.MAX_BYTES && !ROOT_END.matcher(text).find() && !isWellFormed(file);
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isWellFormed(Path file) {
        try {
            XmlReader.read(file);
            return true;
        } catch (XmlException e) {
            return false;
        }
    }

    private static boolean isUnfinishedFolder(Path folder) throws IOException {
        Path descriptor = folder.resolve(Stager.DESCRIPTOR);
        if (!Files.isRegularFile(descriptor) || looksUnfinished(descriptor)) {
            return true;
        }
        for (Path file : FileTrees.walk(folder)) {
            if (Files.isRegularFile(file)
                    && file.toString().toLowerCase(Locale.ROOT).endsWith(".jar")
                    && !hasZipEnd(file)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether a file ends in its own zip directory. ZipFile cannot tell: given half an archive, it may open a jar that
     * is stored inside it.
     */
    static boolean hasZipEnd(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            long length = in.length();
            byte[] bytes = new byte[(int) Math.min(length, ZIP64_LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES)];
            long start = length - bytes.length;
            in.seek(start);
            in.readFully(bytes);
            ByteBuffer tail = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            for (int at = bytes.length - END_BYTES; at >= 0; at--) {
                if (tail.getInt(at) == END_SIGNATURE && directoryEnd(tail, at) == start + at) {
                    return true;
                }
            }
            return false;
        }
    }

    /** Where in its archive an end record believes that it stands. */
    private static long directoryEnd(ByteBuffer tail, int at) {
        int locator = at - ZIP64_LOCATOR_BYTES;
        if (locator >= 0 && tail.getInt(locator) == ZIP64_LOCATOR_SIGNATURE) {
            return tail.getLong(locator + 8) + ZIP64_END_BYTES + ZIP64_LOCATOR_BYTES;
        }
        return Integer.toUnsignedLong(tail.getInt(at + 12)) + Integer.toUnsignedLong(tail.getInt(at + 16));
    }
}
