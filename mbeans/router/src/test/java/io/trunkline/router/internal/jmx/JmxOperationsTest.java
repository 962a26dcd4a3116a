package io.trunkline.router.internal.jmx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.router.Router;
import io.trunkline.router.RouterOperations;
import java.util.NoSuchElementException;
import java.util.Set;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JmxOperationsTest {
    private final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private final Router router = new Router();
    private RouterOperations jmx;

    @BeforeEach
    void register() throws JMException {
        var name = new ObjectName(AddressSpace.NAME);
        server.registerMBean(router, name);
        router.create();
        jmx = JMX.newMBeanProxy(server, name, RouterOperations.class);
    }

    @AfterEach
    void destroy() {
        router.destroy();
    }

    private Set<ObjectName> connectors() throws JMException {
        return server.queryNames(new ObjectName("trunkline:type=Connector,*"), null);
    }

    @Test
    void anAddressIsCreatedUpdatedQueriedAndDeleted() {
        assertThat(jmx.createAddress("a=b/#", "multicast").get("name")).isEqualTo("a=b/#");
        jmx.updateEntity("address", "a=b/#", new String[] {"pattern=c=d/#"});
        assertThat(jmx.readEntity("address", "a=b/#").getAll(new String[] {"pattern", "treatment"}))
                .containsExactly("c=d/#", "multicast");
        assertThat(jmx.queryEntities("address"))
                .extracting(row -> row.get("name"))
                .contains("a=b/#");

        jmx.deleteEntity("address", "a=b/#");
        assertThatThrownBy(() -> jmx.readEntity("address", "a=b/#")).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void aConnectorHasAnMBeanForAsLongAsItIsThere() throws JMException {
        jmx.connect("127.0.0.1", 1, 0);
        var name = new ObjectName("trunkline:type=Connector,name=\"127.0.0.1:1\"");
        assertThat(server.getAttribute(name, "Cost")).isEqualTo(1L);
        assertThat(jmx.connect("127.0.0.1", 1, 9).get("cost")).isEqualTo(9L);
        assertThat(jmx.connect("127.0.0.1", 1, 0).get("cost")).isEqualTo(9L);
        server.setAttribute(name, new Attribute("Cost", 4L));
        assertThat(jmx.queryEntities("connector"))
                .extracting(row -> row.get("cost"))
                .containsExactly(4L);

        jmx.createEntity("connector", "name=b role=broker host=127.0.0.1 port=1 user=u password=hush".split(" "));
        jmx.deleteEntity("connector", "127.0.0.1:1");
        var left = new ObjectName("trunkline:type=Connector,name=b");
        assertThat(connectors()).containsExactly(left);
        for (var attribute : server.getMBeanInfo(left).getAttributes()) {
            assertThat(server.getAttribute(left, attribute.getName()).toString())
                    .doesNotContain("hush");
        }

        router.destroy();
        assertThat(connectors()).isEmpty();
    }

    @Test
    void mistakesAreNamedWithoutQuotingWhatMayBeAPassword() {
        assertThatThrownBy(() -> jmx.createEntity("connector", new String[] {"host=h", "hush"}))
                .hasMessageContaining("number 2")
                .hasMessageNotContaining("hush");
        assertThatThrownBy(() -> jmx.queryEntities("queue")).hasMessageContaining("linkRoute");
        assertThatThrownBy(() -> jmx.readEntity("address", null)).hasMessage("the name is missing");
    }
}
