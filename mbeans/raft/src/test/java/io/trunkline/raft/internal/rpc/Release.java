package io.trunkline.raft.internal.rpc;

import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Properties;

/** Bytes that nodes of 0.1.0 have sent. */
public final class Release {
    private Release() {}

    public static byte[] bytes(String name) throws IOException {
        var all = new Properties();
        try (InputStream in = Release.class.getResourceAsStream("/protocol-1.properties")) {
            all.load(in);
        }
        return HexFormat.of().parseHex(all.getProperty(name));
    }
}
