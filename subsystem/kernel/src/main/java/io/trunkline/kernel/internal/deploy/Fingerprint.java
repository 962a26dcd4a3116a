package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.spi.content.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** Changes whenever a file, or anything in a folder, is written, replaced, touched, added or removed. */
record Fingerprint(List<String> entries) {
    static final Fingerprint ABSENT = new Fingerprint(List.of());

    /** That of no file, so a file that is noted with it is read again. */
    static final Fingerprint UNREAD = new Fingerprint(List.of("unread"));

    static Fingerprint of(Path root) {
        if (!Files.exists(root, LinkOption.NOFOLLOW_LINKS)) {
            return ABSENT;
        }
        List<String> entries = new ArrayList<>();
        try {
            for (Path path : FileTrees.walk(root.toRealPath())) {
                BasicFileAttributes file =
                        Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                entries.add(path + " " + file.size() + " " + file.lastModifiedTime() + " " + file.fileKey() + " "
                        + Files.isReadable(path));
            }
        } catch (IOException e) {
            entries.add(e.toString());
        }
        return new Fingerprint(entries);
    }
}
