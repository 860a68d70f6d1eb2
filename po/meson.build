i18n.gettext('hoist', preset: 'glib', args: ['--add-comments=Translators', '--no-location'])
