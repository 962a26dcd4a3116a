package io.trunkline.broker.internal.access;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.journal.spi.Journal;
import io.trunkline.security.spi.acl.AccessList;
import io.trunkline.security.spi.acl.AccessText;
import io.trunkline.security.spi.acl.HostRange;
import io.trunkline.security.spi.users.PasswordHash;
import io.trunkline.security.spi.users.User;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** How users and lists lie in the journal: an entry each, in spaces 1 and 2, whose body begins with the version and the name. */
public final class AccessFormat {
    static final long USERS = 1;
    static final long LISTS = 2;
    private static final int VERSION = 1;

    private AccessFormat() {}

    static AccessEntry entryOf(User user) {
        return entry(USERS, user.id(), out -> {
            out.writeUTF(user.name());
            user.password().write(out);
        });
    }

    static User user(AccessEntry entry) throws IOException {
        DataInputStream in = open(entry);
        return new User(entry.id(), in.readUTF(), PasswordHash.read(in));
    }

    static AccessEntry entryOf(AccessList list) {
        return entry(LISTS, list.id(), out -> {
            out.writeUTF(list.name());
            out.writeInt(list.entries().size());
            for (AccessList.Entry entry : list.entries()) {
                out.writeUTF(entry.user());
                out.writeUTF(entry.hosts().toString());
                out.writeUTF(String.join(",", AccessText.words(entry.rights())));
            }
        });
    }

    static AccessList list(AccessEntry entry) throws IOException {
        DataInputStream in = open(entry);
        String name = in.readUTF();
        List<AccessList.Entry> entries = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            entries.add(
                    new AccessList.Entry(in.readUTF(), HostRange.parse(in.readUTF()), AccessText.rights(in.readUTF())));
        }
        return new AccessList(entry.id(), name, List.copyOf(entries));
    }

    public static List<AccessEntry> readAll(Journal journal) throws IOException {
        List<AccessEntry> all = new ArrayList<>();
        for (long space : List.of(USERS, LISTS)) {
            LongStream.Builder found = LongStream.builder();
            journal.scan(space, (id, head, size) -> found.add(id));
            long[] ids = found.build().toArray();
            try {
                List<Optional<byte[]>> bodies = journal.read(space, ids).join();
                for (int i = 0; i < ids.length; i++) {
                    all.add(new AccessEntry(space, ids[i], bodies.get(i).orElseThrow()));
                }
            } catch (CompletionException e) {
                throw new IOException("cannot read the journal's users and access lists: " + e.getMessage(), e);
            }
        }
        return all;
    }

    /** Those of the offered ones whose names are not taken, under ids that are not either. */
    public static List<AccessEntry> missingFrom(List<AccessEntry> present, List<AccessEntry> offered) {
        Set<String> taken = present.stream().map(AccessFormat::labelOf).collect(Collectors.toSet());
        long lastId = AccessEntry.lastId(present);
        List<AccessEntry> missing = new ArrayList<>();
        for (AccessEntry entry : offered) {
            if (!taken.contains(labelOf(entry))) {
                missing.add(new AccessEntry(entry.space(), ++lastId, entry.body()));
            }
        }
        return missing;
    }

    /** Such as {@code user 'ann'}. */
    private static String labelOf(AccessEntry entry) {
        try {
            return kindOf(entry) + " '" + open(entry).readUTF() + "'";
        } catch (IOException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static String kindOf(AccessEntry entry) {
        return entry.space() == USERS ? "user" : "access list";
    }

    private static AccessEntry entry(long space, long id, StoreFormat.Writer writer) {
        return new AccessEntry(space, id, StoreFormat.bytes(out -> {
            out.writeByte(VERSION);
            writer.write(out);
        }));
    }

    private static DataInputStream open(AccessEntry entry) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(requireNonNull(entry.body())));
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new IOException(("%s %d of the journal has format version %d, and this release reads"
                            + " version %d; use the release that wrote it")
                    .formatted(kindOf(entry), entry.id(), version, VERSION));
        }
        return in;
    }
}
