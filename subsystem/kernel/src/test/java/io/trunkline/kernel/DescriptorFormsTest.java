package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.mbean;
import static io.trunkline.kernel.TestNode.probe;
import static io.trunkline.kernel.spi.DeploymentState.FAILED;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Element;

class DescriptorFormsTest {
    public interface SinkMBean {
        String getReceived();
    }

    /** Shows the last value that it was given. */
    public static class Sink implements SinkMBean {
        private volatile String received = "";

        public Sink() {}

        public Sink(int size) {
            received = "int " + size;
        }

        public Sink(long size) {
            received = "long " + size;
        }

        public Sink(String name, boolean on) {
            received = name + " " + on;
        }

        @Override
        public String getReceived() {
            return received;
        }

        public String greet(String name, int times) {
            return name.repeat(times);
        }

        public String upper(String text) {
            return text.isEmpty() ? null : text.toUpperCase(Locale.ROOT);
        }

        public void setAny(Object value) {
            received = value instanceof Sink sink
                    ? "sink " + sink.received
                    : value.getClass().getSimpleName();
        }

        public void setText(String value) {
            received = "[" + value + "]";
        }

        public void setCount(int value) {
            received = "" + value;
        }

        public void setOn(boolean value) {
            received = "" + value;
        }

        public void setUnit(TimeUnit value) {
            received = "" + value;
        }

        public void setWait(Duration value) {
            received = "" + value;
        }

        public void setPorts(int[] value) {
            received = Arrays.toString(value);
        }

        public void setPrice(java.math.BigDecimal value) {
            received = "" + value;
        }

        public void setKind(Class<?> value) {
            received = value.getSimpleName();
        }

        public void setLabels(Properties value) {
            received = "" + new TreeMap<>(value);
        }

        public void setXml(Element value) {
            received = value.getTagName() + " " + value.getAttribute("a");
        }

        public void setName(ObjectName value) {
            received = value.getCanonicalName();
        }

        public void setNames(List<ObjectName> value) {
            received = "" + value;
        }

        public void setPeer(ProbeMBean value) {
            received = "peer " + value.getLabel();
        }

        public void setLabelled(Labelled value) {
            received = "proxy " + value.getLabel();
        }
    }

    /** Fits a probe, which does not implement it. */
    public interface Labelled {
        String getLabel();
    }

    private static final String SINK = Sink.class.getName();

    @RegisterExtension
    final TestNode node = new TestNode();

    static Stream<Arguments> forms() {
        return Stream.of(
                Arguments.of(attribute("Text", "\n  a &amp; b \n"), "[a & b]"),
                Arguments.of("<display-name>Sink</display-name>" + attribute("Count", 1), "1"),
                Arguments.of(
                        attribute(
                                "Text",
                                "<value-factory bean='t:n=other' method='upper' parameter='${no.a:p}' default='d'/>"),
                        "[P]"),
                Arguments.of(
                        attribute("Count", "<value-factory bean='t:n=other' method='upper' parameter='' default='7'/>"),
                        "7"),
                Arguments.of(
                        attribute(
                                "Text",
                                "<value-factory bean='t:n=other' method='upper'><parameter replace='false' trim='false'><value> ${x}</value></parameter></value-factory>"),
                        "[ ${X}]"),
                Arguments.of("<attribute name='Any' attributeClass='java.lang.Long'>3</attribute>", "Long"),
                Arguments.of(
                        "<attribute name='Any' attributeClass='" + SINK
                                + "' serialDataType='javaBean'><property name='count'>3</property></attribute>",
                        "sink 3"),
                Arguments.of(attribute("text", "<![CDATA[<a>]]>"), "[<a>]"),
                Arguments.of("<attribute name='Text' trim='false' replace='false'> ${x} </attribute>", "[ ${x} ]"),
                Arguments.of(attribute("Text", "x${no.a,no.b:h:1,2}${no.c:}${/}"), "[xh:1,2" + File.separator + "]"),
                Arguments.of(attribute("Text", "${no.a,java.version}"), "[" + System.getProperty("java.version") + "]"),
                Arguments.of(attribute("Text", "${env.PATH}"), "[" + System.getenv("PATH") + "]"),
                Arguments.of(attribute("Text", "<a b='1'/>"), "[<a b=\"1\"/>]"),
                Arguments.of(attribute("Text", "<null/>"), "[null]"),
                Arguments.of(attribute("Count", " 010 "), "10"),
                Arguments.of(attribute("Count", "0x10"), "16"),
                Arguments.of(attribute("On", " TRUE "), "true"),
                Arguments.of(attribute("Unit", "seconds"), "SECONDS"),
                Arguments.of(attribute("Wait", "300ms"), "PT0.3S"),
                Arguments.of(attribute("Ports", "1, 2,\n3"), "[1, 2, 3]"),
                Arguments.of(attribute("Price", "1.50"), "1.50"),
                Arguments.of(attribute("Kind", "java.util.List"), "List"),
                Arguments.of(attribute("Labels", "\n a=1 \n b = x y\n"), "{a=1, b=x y}"),
                Arguments.of(attribute("Xml", "<!-- c --><limits a='${no.a:5}'/>"), "limits 5"),
                Arguments.of(attribute("Name", "d:b=\"x, y\",\n   a=1"), "d:a=1,b=\"x, y\""),
                Arguments.of("<constructor><arg type='long' value='16'/></constructor>", "long 16"),
                Arguments.of("<constructor><arg value='n'/><arg type='boolean' value='true'/></constructor>", "n true"),
                Arguments.of("<depends optional-attribute-name='Name'> t:n=p </depends>", "t:n=p"),
                Arguments.of(
                        "<depends optional-attribute-name='Peer' proxy-type='attribute'>t:n=p</depends>", "peer p"),
                Arguments.of(
                        "<depends optional-attribute-name='Labelled' proxy-type='" + Labelled.class.getName()
                                + "'>t:n=p</depends>",
                        "proxy p"),
                Arguments.of(
                        "<depends optional-attribute-name='Peer'>" + probe("nested") + "</depends>", "peer nested"),
                Arguments.of(
                        "<depends-list optional-attribute-name='Names'><depends-list-element>t:n=p</depends-list-element>"
                                + "<depends-list-element>" + probe("q") + "</depends-list-element></depends-list>",
                        "[t:n=p, t:n=q]"),
                Arguments.of(attribute("Peer", "<inject bean='t:n=p'/>"), "peer p"),
                Arguments.of(attribute("Text", "<inject bean='t:n=p' property='label'/>"), "[p]"),
                Arguments.of(
                        attribute(
                                "Text",
                                "<inject bean='JMImplementation:type=MBeanServerDelegate' property='ImplementationName'/>"),
                        "[JMX]"),
                Arguments.of(
                        attribute(
                                "Text",
                                "<value-factory bean='t:n=other' method='greet'><parameter>ab</parameter>"
                                        + "<parameter class='int'><value>2</value></parameter></value-factory>"),
                        "[abab]"));
    }

    @ParameterizedTest
    @MethodSource("forms")
    void aFormGivesItsValue(String form, String received) throws Exception {
        node.write("a-service.xml", mbean(SINK, "t:n=sink", form), probe("p"), mbean(SINK, "t:n=other"));
        node.boot();
        node.assertState("a-service.xml", STARTED);
        assertThat(node.get("t:n=sink", "Received")).isEqualTo(received);
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(attribute("Count", "many"), "a-service.xml:2: attribute Count: 'many' is not a valid int"),
                Arguments.of(attribute("On", "ture"), "write true or false"),
                Arguments.of(attribute("Unit", "weeks"), "is not one of [NANOSECONDS"),
                Arguments.of(attribute("Count", "<a/>"), "gives an org.w3c.dom.Element or a String"),
                Arguments.of("<atribute name='Count'/>", "did you mean 'attribute'?"),
                Arguments.of(
                        "<depends optional-atribute-name='Name'>t:n=p</depends>",
                        "did you mean 'optional-attribute-name'?"),
                Arguments.of("<depends>nonsense</depends>", "'nonsense' is not an MBean name"),
                Arguments.of("<depends>t:*</depends>", "no wildcard"),
                Arguments.of("<attribute name='Count' attributeClass='java.io.File'>3</attribute>", "is no int"),
                Arguments.of("<attribute name='Any' serialDataType='jbxb'><a/></attribute>", "write text or javaBean"),
                Arguments.of(
                        attribute(
                                "Text",
                                "<value-factory bean='t:n=other' method='upper' parameter='a'><parameter>b</parameter></value-factory>"),
                        "remove one"),
                Arguments.of(
                        attribute("Count", "<value-factory bean='ServiceBindingManager' method='getIntBinding'/>"),
                        "give the value as text"),
                Arguments.of("<depends/>", "must hold one MBean name"),
                Arguments.of(
                        "<constructor><arg type='double' value='1'/></constructor>",
                        "that takes (double); give () or (int)"),
                Arguments.of("<depends optional-attribute-name='Labelled'>t:n=other</depends>", "it lacks getLabel()"),
                Arguments.of(
                        attribute("Text", "<value-factory bean='t:n=other' method='absent'/>"),
                        "no public method absent"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeIsNamed(String form, String problem) throws Exception {
        node.write("a-service.xml", mbean(SINK, "t:n=sink", form), mbean(SINK, "t:n=other"));
        node.boot();
        node.assertState("a-service.xml", FAILED, problem);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "server",
                "service",
                "server mode='active'",
                "server xmlns='urn:jboss:service:7.0'",
                "service xmlns='urn:jboss:service:7.0'"
            })
    void everyRootIsRead(String root) throws Exception {
        String text =
                "<!DOCTYPE x [<!ENTITY bean \"%s\">]><%s>&bean;</%s>".formatted(probe("a"), root, root.split(" ")[0]);
        Path file = Files.writeString(node.home.resolve("plain.xml"), text);
        assertThat(DescriptorCheck.accepts(file)).isTrue();
        node.boot();
        node.kernel.deploy("a-service.xml", Files.readAllBytes(file));
        assertThat(Probe.events()).containsExactly("create a", "start a");
    }

    @Test
    void aDisplayNameIsAcceptedAndReported() throws Exception {
        node.write("a-service.xml", probe("a").replace("<mbean ", "<mbean display-name='The probe' "));
        node.boot();

        node.assertState("a-service.xml", STARTED);
        assertThat(DescriptorCheck.check(node.directory.resolve("a-service.xml"))
                        .notes())
                .singleElement()
                .asString()
                .contains("'display-name' is ignored");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        <server xmlns="urn:jboss:domain:20.0"><extensions/><profile/></server> | a WildFly or JBoss EAP server configuration
        <infinispan/>                         | an Infinispan configuration
        <configuration xmlns="urn:activemq"/> | an ActiveMQ Artemis broker configuration
        <protocol_stacks/>                    | This is a stack file
        <server mode="never"/>                | remove the mode
        """)
    void aFileThatCannotBeDeployedGetsOneMessageThatSaysWhy(String text, String message) throws Exception {
        Path file = Files.writeString(node.directory.resolve("a-service.xml"), text);
        node.boot();

        node.assertState("a-service.xml", FAILED, message);
        assertThat(DescriptorCheck.check(file).problems())
                .singleElement()
                .asString()
                .contains(message);
    }

    @Test
    void aCheckReportsEverythingInOnePassWithoutTheClasses() throws Exception {
        Path file = Files.writeString(
                node.home.resolve("a-service.xml"),
                TestNode.server(
                        mbean("no.Such", "t:n=a", "<depends>t:n=b</depends>"),
                        mbean("no.Such", "t:n=b", "<depends>t:n=a</depends>", attribute("X", "${no.such}")),
                        "<mbean name='t:n=c'/>",
                        mbean("no.Such", "t:n=a"),
                        mbean(
                                "org.jboss.ha.framework.server.JChannelFactory",
                                "t:n=f",
                                attribute("MultiplexerConfg", "x"),
                                attribute("NodeAddress", "x"))));
        CheckReport report = DescriptorCheck.check(file);
        assertThat(report.usable()).isFalse();
        assertThat(report.problems())
                .satisfiesExactlyInAnyOrder(
                        problem -> assertThat(problem).contains(":2:", "t:n=a -> t:n=b -> t:n=a"),
                        problem -> assertThat(problem).contains(":3:", "no.such"),
                        problem -> assertThat(problem).contains(":4:", "needs code"),
                        problem -> assertThat(problem).contains(":5:", "already declared"),
                        problem -> assertThat(problem).contains(":6:", "did you mean 'MultiplexerConfig'?"));
        assertThat(report.notes()).anyMatch(note -> note.contains("NodeAddress is ignored"));
    }

    @Test
    void aCheckLooksInsideAnArchiveAndLeavesStackFilesAlone() throws Exception {
        Path archive = Files.write(
                node.home.resolve("a.sar"),
                new Sar().descriptor("<mbeen/>").dependencies("a.sar b.sar").bytes());
        assertThat(DescriptorCheck.check(archive).problems())
                .satisfiesExactlyInAnyOrder(
                        problem -> assertThat(problem).contains("a.sar/META-INF/jboss-service.xml:2"),
                        problem -> assertThat(problem).contains("separate dependencies with commas"));
        assertThat(DescriptorCheck.accepts(Files.writeString(node.home.resolve("stacks.xml"), "<protocol_stacks/>")))
                .isFalse();
        assertThat(DescriptorCheck.check(node.home.resolve("absent.sar")).problems())
                .singleElement()
                .asString()
                .contains("no such file");
    }
}
