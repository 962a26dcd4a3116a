package shop;

import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.mux.MuxChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.management.ObjectName;
import org.w3c.dom.Element;

/** The application that {@code old-service.xml} deploys. */
public class OrderBook implements OrderBookMBean {
    private final List<String> settings = new ArrayList<>();
    private JChannelFactoryMBean factory;
    private String stack;
    private MuxChannel channel;

    public OrderBook(int depth) {
        settings.add("depth " + depth);
    }

    public void setChannelFactory(JChannelFactoryMBean factory) {
        this.factory = factory;
    }

    public void setMultiplexerStack(String stack) {
        this.stack = stack;
    }

    public void setAudit(ObjectName audit) {
        settings.add("audit " + audit);
    }

    public void setLimits(Element limits) {
        settings.add("max " + ((Element) limits.getElementsByTagName("order").item(0)).getAttribute("max"));
    }

    public void setLabels(Properties labels) {
        settings.add("region " + labels.getProperty("region"));
    }

    public void start() throws Exception {
        channel = factory.createMultiplexerChannel(stack, "book").connect();
    }

    public void stop() {
        channel.close();
    }

    @Override
    public String[] getSettings() {
        return settings.toArray(String[]::new);
    }

    @Override
    public String[] getMembers() {
        return channel.getView().getMembers().stream().map(String::valueOf).toArray(String[]::new);
    }
}
