package io.trunkline.base.spi.xml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Element;

class XmlReaderTest {
    private static final String DOCUMENT = """
            <?xml version="1.0" encoding="ISO-8859-1"?>
            <!DOCTYPE a [
              <!ENTITY part '<b x="1"
                 y="2"/>'>
            ]>
            <a xmlns="urn:a" xmlns:n="urn:n" n:hidden="1"
               name='caf\u00e9'>
              <!-- <c> -->&part;<c
                z="&lt;">one <![CDATA[& two]]></c>
            </a>
            """;

    private static XmlElement read(String text) {
        return XmlReader.read(text.getBytes(UTF_8), "f.xml");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"ISO-8859-1", "UTF-8+BOM", "UTF-16LE+BOM", "UTF-16BE+BOM", "UTF-16LE", "UTF-16BE", "IBM850"})
    void everyEncodingAndLineEndGivesTheSameTree(String encoding) {
        for (String lineEnd : new String[] {"\n", "\r\n", "\r"}) {
            String declared =
                    encoding.endsWith("+BOM") ? "\uFEFF" + DOCUMENT : DOCUMENT.replace("ISO-8859-1", encoding);
            String text = declared.replace("\n", lineEnd);
            XmlElement a = XmlReader.read(text.getBytes(Charset.forName(encoding.replace("+BOM", ""))), "f.xml");

            assertThat(a.namespace()).isEqualTo("urn:a");
            assertThat(a.attributes()).isEqualTo(Map.of("name", "caf\u00e9"));
            XmlElement b = a.children("b").get(0);
            XmlElement c = a.children("c").get(0);
            assertThat(new int[] {a.line(), a.line("name"), b.line(), b.line("y"), c.line(), c.line("z")})
                    .containsExactly(6, 7, 3, 4, 8, 9);
            assertThat(c.text()).isEqualTo("one & two");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UTF-16     | UTF-8      | f.xml:1: this is not UTF-16
            UTF-8      | ISO-8859-1 | f.xml:7: this is not UTF-8 text; save the file as UTF-8
            ISO-8859-1 | UTF-16LE   | UTF-16 without a byte order mark
            klingon    | UTF-8      | f.xml:1: unknown encoding 'klingon'
            """)
    void aWrongDeclarationIsAnErrorThatNamesTheEncoding(String declared, String actual, String message) {
        byte[] bytes = DOCUMENT.replace("ISO-8859-1", declared).getBytes(Charset.forName(actual));
        assertThatThrownBy(() -> XmlReader.read(bytes, "f.xml")).hasMessageContaining(message);
    }

    @Test
    void theDeclaredEncodingAlsoHoldsForCommentsThatOnlyJGroupsAccepts() {
        String text = "<?xml version='1.0' encoding='ISO-8859-1'?><!-- -- --><a <!-- x --> b='\u00e9'/>";
        assertThat(XmlReader.read(text.getBytes(ISO_8859_1), "f.xml").attribute("b"))
                .isEqualTo("\u00e9");
    }

    @Test
    void theDeclaredEncodingAlsoHoldsAfterSpacesThatOnlyJGroupsAccepts() {
        String text = "\r\n \t<?xml version='1.0' encoding='ISO-8859-1'?><a b='\u00e9'/>";
        assertThat(XmlReader.read(text.getBytes(ISO_8859_1), "f.xml").attribute("b"))
                .isEqualTo("\u00e9");
    }

    @Test
    void copiesAnElementAsDom() {
        Element dom = read("<a xmlns:n='urn:n' n:k='v'>x<n:b m='y'/>z</a>").toDom(String::toUpperCase);

        assertThat(dom.getTextContent()).isEqualTo("XZ");
        assertThat(dom.getAttributeNS("urn:n", "k")).isEqualTo("V");
        assertThat(((Element) dom.getElementsByTagNameNS("urn:n", "b").item(0)).getAttribute("m"))
                .isEqualTo("Y");
    }

    @Test
    void acceptsTheCommentsThatJGroupsDoes() {
        XmlElement a = read("<a <!-- x='1'\n -- old --> y='2'><![CDATA[<!-- kept -->]]></a>");

        assertThat(a.attributes()).isEqualTo(Map.of("y", "2"));
        assertThat(a.line("y")).isEqualTo(2);
        assertThat(a.text()).isEqualTo("<!-- kept -->");
        assertThatThrownBy(() -> read("<a/><!-- unfinished")).hasMessageContaining("not well-formed");
    }

    @Test
    void fetchesNothing(@TempDir Path folder) throws Exception {
        try (ServerSocketChannel server = ServerSocketChannel.open()) {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            String url = "http://127.0.0.1:" + server.socket().getLocalPort() + "/x";
            Path file = Files.writeString(folder.resolve("private.txt"), "private");

            assertThat(read("<!DOCTYPE a SYSTEM '" + url + "'><a/>").name()).isEqualTo("a");
            assertThat(read("<!DOCTYPE a [<!ENTITY % p SYSTEM '" + url + "'>%p;]><a/>")
                            .name())
                    .isEqualTo("a");
            for (Object target : new Object[] {url, file.toUri()}) {
                assertThatThrownBy(() -> read("<!DOCTYPE a [<!ENTITY e SYSTEM '" + target + "'>]>\n<a>&e;</a>"))
                        .hasMessageStartingWith("f.xml:2: entity &e; is external");
            }
            assertThatThrownBy(() -> read("<!DOCTYPE a SYSTEM '" + url + "'><a b='&e;'/>"))
                    .hasMessageContaining("&e;");
            assertThat(server.accept()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"<a>&e12;</a>", "<a b='&e12;'/>"})
    void refusesRunawayExpansion(String body) {
        for (String seed : new String[] {"", "ha", "x".repeat(100_000)}) {
            StringBuilder text = new StringBuilder("<!DOCTYPE a [<!ENTITY e0 '" + seed + "'>");
            for (int i = 1; i <= 12; i++) {
                text.append("<!ENTITY e" + i + " '" + ("&e" + (i - 1) + ";").repeat(10) + "'>");
            }
            assertThatThrownBy(() -> read(text + "]>" + body)).hasMessageStartingWith("f.xml:1: entity expansion");
        }
    }

    @Test
    void refusesWhatIsPastALimit() {
        assertThatThrownBy(() -> read("<a>".repeat(101))).hasMessageContaining("nested more than 100");
        assertThatThrownBy(() -> read("<a>" + "<b/>".repeat(200_000))).hasMessageContaining("more than 200000");
        assertThatThrownBy(() -> read(" ".repeat(XmlReader.MAX_BYTES) + "<a/>")).hasMessageContaining("4 MiB");
    }

    @Test
    void errorsNameTheFileAndLine(@TempDir Path folder) {
        assertThatThrownBy(() -> read("<a>\n<b>\n</a>")).hasMessageStartingWith("f.xml:3: not well-formed");
        assertThatThrownBy(() -> read("\n")).hasMessage("f.xml:1: the file is empty");
        assertThatThrownBy(() -> XmlReader.read("<a>\n\u00e9</a>".getBytes(ISO_8859_1), "f.xml"))
                .hasMessageStartingWith("f.xml:2: this is not UTF-8");
        assertThatThrownBy(() -> XmlReader.read(folder.resolve("none.xml"))).hasMessageEndingWith("no such file");
    }
}
