package kaftap;

import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.util.Base64;

/** A JSON message for Kaftap. A member whose value is null is left out. */
final class Event {
    private final StringBuilder json = new StringBuilder("{\"type\":");

    Event(String type) {
        quote(type);
    }

    Event(String type, int connection, double time) {
        this(type);
        with("connection", connection).with("time", time);
    }

    /** Takes a string, a number or a boolean. */
    Event with(String name, Object value) {
        if (value == null) return this;
        member(name);
        if (value instanceof String) quote((String) value);
        else json.append(value);
        return this;
    }

    Event withAddress(String name, InetSocketAddress address) {
        member(name).append("{\"host\":");
        quote(address.getAddress().getHostAddress());
        json.append(",\"port\":").append(address.getPort()).append('}');
        return this;
    }

    Event withChain(Certificate[] chain) {
        if (chain == null) return this;
        StringBuilder list = new StringBuilder();
        try {
            for (Certificate certificate : chain) {
                list.append(list.length() == 0 ? "\"" : ",\"");
                list.append(Base64.getEncoder().encodeToString(certificate.getEncoded())).append('"');
            }
        } catch (CertificateEncodingException error) {
            return this;
        }
        member("chain").append('[').append(list).append(']');
        return this;
    }

    byte[] toBytes() {
        return (json + "}").getBytes(StandardCharsets.UTF_8);
    }

    private StringBuilder member(String name) {
        return json.append(",\"").append(name).append("\":");
    }

    private void quote(String text) {
        json.append('"');
        for (char letter : text.toCharArray()) {
            if (letter >= ' ' && letter != '"' && letter != '\\') json.append(letter);
            else json.append(letter < 16 ? "\\u000" : "\\u00").append(Integer.toHexString(letter));
        }
        json.append('"');
    }
}
