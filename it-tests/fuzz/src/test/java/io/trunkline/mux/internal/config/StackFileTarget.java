package io.trunkline.mux.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.fuzz.Target;
import io.trunkline.mux.spi.ConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Stack files, old and new. The upgraded form of one that loads must load too, as the same stacks. */
public final class StackFileTarget implements Target {
    private static final PropertyExpander PROPERTIES = new PropertyExpander(Map.of("port", "7800")::get, name -> null);

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Target.files(
                "mbeans/mux/src/main/resources/io/trunkline/mux/internal/config/built-in-stacks.xml",
                "it-tests/src/test/resources/samples/old-stacks.xml"));
        seeds.addAll(Target.texts("""
                <?xml version="1.0" encoding="ISO-8859-1"?>
                <!DOCTYPE config [<!ENTITY ping '<TCPPING initial_hosts="127.0.0.1[${port}]"/>'>]>
                <config><TCP bind_port="${a,port:1}"><property name="port_range">0</property></TCP>&ping;
                <FD timeout="2s" max_tries="3"/><pbcast.NAKACK/><UNICAST/><pbcast.GMS/><!-- end --></config>
                """, "<config><include file='tcp.xml'/></config>"));
        return seeds;
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) throws IOException {
        StackFile loaded;
        try {
            if (!staysInside(XmlReader.read(input, "input"))) {
                return false;
            }
        } catch (XmlException refused) {
            return false;
        }
        try {
            loaded = load(input, scratch);
        } catch (ConfigurationException refused) {
            return false;
        }
        loaded.dump();
        StackFile again = load(loaded.upgraded().getBytes(UTF_8), scratch);
        Target.check(again.stacks().keySet().equals(loaded.stacks().keySet()), "the upgraded file has the same stacks");
        return true;
    }

    /** Each load reads its protocols' classes by reflection, and entities may expand to 4 MiB. */
    @Override
    public long allowedBytes(int inputBytes) {
        return (64 << 20) + 16_384L * inputBytes;
    }

    /** An include may name any file, so only plain names are tried: the input itself, and JGroups' stock files. */
    private static boolean staysInside(XmlElement element) {
        String file = element.attributes().getOrDefault("file", "");
        return (!element.name().equals("include") || file.matches("[\\w.-]*"))
                && element.children().stream().allMatch(StackFileTarget::staysInside);
    }

    private static StackFile load(byte[] content, Path scratch) throws IOException {
        Path file = Files.write(scratch.resolve("stacks.xml"), content);
        return StackFiles.load(file.toString(), StackFileTarget.class.getClassLoader(), PROPERTIES);
    }
}
